import type { Database } from '../../../sdk/engine.js';
import {
  type Batch,
  BOOLEAN,
  filterRows,
  INT,
  joinedOrigins,
  type RunContext,
  storedColumns,
  takeRows,
  UNREAD,
  withColumns,
} from '../../../sdk/index.js';
import { holdRows, type Replay } from './held-rows.js';
import { type BySide, type Side, SIDES } from './keys.js';
import { missListerOf, MOST_RIGHT_ROWS, NearMisses } from './near-misses.js';
import { keyColumnsOf } from './partner-table.js';
import { expectsOne, type JoinShape, repeatedKey, repeatsNote, unmatchedRightOutcome, wantedColumns } from './shape.js';
import { columnNames, createScratchTable, originsIn, positionalSchema, type ScratchTable } from './scratch-table.js';

interface Join extends JoinShape {
  readonly database: Database;
  readonly context: RunContext;
  /** Each starts with the keys. The right one goes on with the `carried` columns. */
  readonly tables: BySide<ScratchTable>;
  readonly carried: readonly number[];
}

/** The right columns that the output or the port needs. */
function carriedColumns(shape: JoinShape, { demand }: RunContext): number[] {
  const { type, schemas, shared } = shape;
  if (demand.ports.includes('unmatchedRight')) return [...schemas.right.keys()];
  const wanted = wantedColumns(shape, demand.columns);
  return type === 'full' ? [...wanted, ...shared.map((pair) => pair.right.index)] : wanted;
}

export async function joinRows(shape: JoinShape, database: Database, context: RunContext): Promise<void> {
  const { pairs, schemas } = shape;
  const carried = carriedColumns(shape, context);
  const keyTypes = pairs.map(({ left }) => left.key.type);

  const left = await createScratchTable(database, 'left_rows', keyTypes);
  const replay = await holdRows(context, context.input('left'), schemas.left, (batch) =>
    left.add(batch, keyColumnsOf(pairs, 'left', batch)),
  );
  await left.finish();
  const carriedTypes = carried.map((index) => schemas.right[index].type);
  const right = await createScratchTable(database, 'right_rows', [...keyTypes, ...carriedTypes], context.demand.trails);
  for await (const batch of context.input('right')) {
    right.add(batch, [...keyColumnsOf(pairs, 'right', batch), ...carried.map((index) => storedColumns(batch)[index])]);
  }
  await right.finish();

  const join = { ...shape, database, context, tables: { left, right }, carried };
  for (const side of SIDES) if (expectsOne(shape, side)) await refuseRepeats(join, side);
  await emitLeftRows(join, replay);
  await emitUnmatchedRight(join);
}

const keysAreEqual = ({ pairs }: Join): string =>
  columnNames(pairs.length)
    .map((name) => `left_rows.${name} = right_rows.${name}`)
    .join(' AND ');

const carriedNames = ({ carried, pairs }: Join): string[] =>
  columnNames(carried.length, pairs.length).map((name) => `right_rows.${name}`);

const originNames = ({ tables }: Join, side: Side): string[] =>
  tables[side].originColumns.map(({ name }) => `${side}_rows.${name}`);

async function refuseRepeats(join: Join, side: Side): Promise<void> {
  const { pairs, tables } = join;
  const names = columnNames(pairs.length);
  const query = `SELECT ${[...names, ...originNames(join, side)].join()} FROM ${side}_rows SEMI JOIN (
      SELECT ${names.join()} FROM ${side}_rows WHERE ${names.map((name) => `${name} IS NOT NULL`).join(' AND ')}
      GROUP BY ALL HAVING count(*) > 1 ORDER BY min(place) LIMIT 1
    ) USING (${names.join()}) ORDER BY place LIMIT 2`;
  const types = pairs.map((pair) => pair[side].key.type);
  for await (const rows of tables[side].read(query, types)) throw repeatedKey(join, side, rows);
}

async function emitLeftRows(join: Join, replay: Replay): Promise<void> {
  const { context, carried, schemas } = join;
  const { origins, originColumns } = join.tables.right;
  const readsOrigins = origins.hasLabels || context.demand.trails;
  const partners = readsOrigins ? originNames(join, 'right') : [];
  const query = `SELECT ${['left_rows.place', 'right_rows.place IS NOT NULL', ...carriedNames(join), ...partners].join()}
    FROM left_rows LEFT JOIN right_rows ON ${keysAreEqual(join)} ORDER BY left_rows.place, right_rows.place`;
  const carriedTypes = carried.map((index) => schemas.right[index].type);
  const schema = [...positionalSchema([INT, BOOLEAN, ...carriedTypes]), ...(readsOrigins ? originColumns : [])];
  const [listMisses, nearMisses] = [missListerOf(join), new NearMisses(join)];
  let [previous, lastRepeated, repeated] = [-1, -1, 0];
  for await (const { batch, start, answers } of replay(join.database.batches(query, { schema }))) {
    for await (const answer of answers) {
      const [places, isMatched] = [answer.columns[0] as number[], answer.columns[1] as boolean[]];
      const right = storedColumns(answer).slice(2);
      for (const place of places) {
        if (place === previous && place !== lastRepeated) [lastRepeated, repeated] = [place, repeated + 1];
        previous = place;
      }
      const left = takeRows(
        batch,
        places.map((place) => place - start),
      );
      const added = join.added.map((index) => right[carried.indexOf(index)] ?? UNREAD);
      const indexes = readsOrigins && isMatched.map((matched, row) => (matched ? row : -1));
      const paired = indexes
        ? {
            ...left,
            origins: joinedOrigins(join.node, left.origins, originsIn(origins, right.slice(carried.length)), indexes),
          }
        : left;
      const rows = withColumns(paired, join.schema, [...storedColumns(left), ...added]);
      nearMisses.add(
        listMisses(
          left,
          () => keyColumnsOf(join.pairs, 'left', left),
          (row) => !isMatched[row],
        ),
      );
      await context.emit({
        out: join.type === 'inner' ? filterRows(rows, (row) => isMatched[row]) : rows,
        ports: { unmatchedLeft: filterRows(left, (row) => !isMatched[row]) },
      });
    }
  }
  if (repeated > 0 && !join.expect) context.note(repeatsNote(repeated));
  await nearMisses.report(context, () => firstRightKeys(join));
}

function firstRightKeys(join: Join): AsyncIterable<Batch> {
  const selected = [...columnNames(join.pairs.length), ...originNames(join, 'right')];
  const query = `SELECT ${selected.join()} FROM right_rows WHERE place < ${MOST_RIGHT_ROWS} ORDER BY place`;
  return join.tables.right.read(
    query,
    join.pairs.map(({ left }) => left.key.type),
  );
}

async function emitUnmatchedRight(join: Join): Promise<void> {
  const { context, carried, schemas } = join;
  const unmatched = `right_rows ANTI JOIN left_rows ON ${keysAreEqual(join)}`;
  if (join.type !== 'full' && !context.demand.ports.includes('unmatchedRight')) {
    const [[count]] = await join.database.rows(`SELECT count(*) FROM ${unmatched}`);
    return context.count('unmatchedRight', count as number);
  }
  const query = `SELECT ${[...carriedNames(join), ...originNames(join, 'right')].join()} FROM ${unmatched} ORDER BY place`;
  for await (const batch of join.tables.right.read(
    query,
    carried.map((index) => schemas.right[index].type),
  )) {
    const right = schemas.right.map((_, index) => storedColumns(batch)[carried.indexOf(index)] ?? UNREAD);
    await context.emit(unmatchedRightOutcome(join, withColumns(batch, schemas.right, right)));
  }
}
