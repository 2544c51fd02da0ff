import {
  type Batch,
  concatRows,
  type Demand,
  filterRows,
  joinedOrigins,
  type RunContext,
  type SmallInput,
  type SmallInputUse,
  storedColumns,
  takeRows,
  UNREAD,
  withColumns,
} from '../../../sdk/index.js';
import { bufferOf, KeyTable, viewOf } from '../../../sdk/values.js';
import { readCells } from '../packed-rows/cells.js';
import { type Miss, missListerOf, NearMisses } from './near-misses.js';
import { positionalSchema } from './scratch-table.js';
import { joinKeysOf, keyColumnsOf, type PartnerTable, partnerTableOf } from './partner-table.js';
import { expectsOne, type JoinShape, repeatedKey, repeatsNote, unmatchedRightOutcome, wantedColumns } from './shape.js';

/** Every thread has a copy of the right rows, so they may take this much of the node's memory. */
const SHARE_OF_MEMORY = 1 / 8;
/** A batch gives one batch, which must stay small. */
const MOST_PARTNERS = 32;

function* rightKeysOf({ pairs }: JoinShape, batches: readonly Batch[]): Generator<Batch> {
  const fields = positionalSchema(pairs.map(({ right }) => right.key.type));
  for (const batch of batches) yield withColumns(batch, fields, keyColumnsOf(pairs, 'right', batch));
}

/** In a report, the JSON of the misses follows the keys that were found, after its length as a negative key. */
function withMisses(found: Uint8Array, misses: readonly Miss[]): Uint8Array {
  if (misses.length === 0) return found;
  const json = Buffer.from(JSON.stringify(misses));
  return Buffer.concat([found, new Uint8Array(Int32Array.of(-json.length).buffer), json]);
}

function refuseRepeats(shape: JoinShape, batches: readonly Batch[], { firsts, partners }: PartnerTable): void {
  const key = firsts.findIndex((first, key) => firsts[key + 1] - first > 1);
  if (key < 0) return;
  const keys = concatRows([...rightKeysOf(shape, batches)]);
  throw repeatedKey(shape, 'right', takeRows(keys, partners.subarray(firsts[key], firsts[key] + 2)));
}

function open(
  shape: JoinShape,
  batches: readonly Batch[],
  context: RunContext,
): SmallInputUse<PartnerTable> | undefined {
  const table = partnerTableOf(batches, shape.pairs, wantedColumns(shape, context.demand.columns));
  const { firsts, partners, starts } = table;
  if (expectsOne(shape, 'right')) refuseRepeats(shape, batches, table);
  if (firsts.some((first, key) => firsts[key + 1] - first > MOST_PARTNERS)) return undefined;

  const isFound = new Uint8Array(firsts.length);
  const nearMisses = new NearMisses(shape);
  let repeated = 0;
  return {
    shared: table,
    hear(report) {
      const view = viewOf(report);
      for (let at = 0; at < report.length; at += 4) {
        const key = view.getInt32(at, true);
        if (key < 0) return nearMisses.add(JSON.parse(bufferOf(report).toString('utf8', at + 4)) as Miss[]);
        if (firsts[key + 1] - firsts[key] > 1) repeated++;
        isFound[key] = 1;
      }
    },
    async end() {
      if (repeated > 0 && !shape.expect) context.note(repeatsNote(repeated));
      await nearMisses.report(context, () => rightKeysOf(shape, batches));
      const isMatched = new Uint8Array(starts.length);
      for (let key = 0; key + 1 < firsts.length; key++) {
        for (let at = firsts[key]; at < firsts[key + 1]; at++) isMatched[partners[at]] = isFound[key];
      }
      let first = 0;
      for (const batch of batches) {
        const unmatched = filterRows(batch, (row) => isMatched[first + row] === 0);
        first += batch.length;
        await context.emit(unmatchedRightOutcome(shape, unmatched));
      }
    },
  };
}

/** Looks all up in one tight loop, in which the processor waits for several reads of a large table at once. */
function pick(table: Int32Array, places: Int32Array, shift = 0): Int32Array {
  const picked = new Int32Array(places.length);
  for (let at = 0; at < places.length; at++) picked[at] = table[Math.max(places[at] + shift, 0)];
  return picked;
}

interface Pairs {
  /** For each row of the output, its left row and its place in `partners`. */
  readonly lefts: Int32Array;
  readonly places: Int32Array;
  /** The key of each left row that has partners. */
  readonly report: Uint8Array;
}

function pairRows({ firsts, partners }: PartnerTable, keys: Int32Array, keepsUnmatched: boolean): Pairs {
  // The key -1 gets no partners, since it starts and ends at 0.
  const [from, to] = [pick(firsts, keys), pick(firsts, keys, 1)];
  const least = Number(keepsUnmatched);
  let length = 0;
  for (let row = 0; row < keys.length; row++) length += Math.max(to[row] - from[row], least);
  const [lefts, places, matched] = [new Int32Array(length), new Int32Array(length), new Int32Array(keys.length)];
  let [size, matches] = [0, 0];
  for (let row = 0; row < keys.length; row++) {
    if (from[row] < to[row]) matched[matches++] = keys[row];
    else if (keepsUnmatched) {
      lefts[size] = row;
      places[size++] = partners.length - 1;
    }
    for (let at = from[row]; at < to[row]; at++) {
      lefts[size] = row;
      places[size++] = at;
    }
  }
  return { lefts, places, report: new Uint8Array(matched.buffer, 0, 4 * matches) };
}

function start(shape: JoinShape, demand: Demand, table: PartnerTable): ReturnType<SmallInput['start']> {
  const { pairs, schemas, schema, type } = shape;
  const { firsts, partners, starts } = table;
  const [keyTable, cells] = [new KeyTable(table.keys), bufferOf(table.cells)];
  const carried = wantedColumns(shape, demand.columns);
  const types = carried.map((index) => schemas.right[index].type);
  const positions = shape.added.map((index) => carried.indexOf(index));
  const listMisses = missListerOf(shape);

  return (batch) => {
    const keyColumns = keyColumnsOf(pairs, 'left', batch);
    const keys = keyTable.find(joinKeysOf(pairs, keyColumns));
    const { lefts, places, report } = pairRows(table, keys, type !== 'inner');
    const isOneEach = lefts.length === batch.length && (type !== 'inner' || report.length === 4 * batch.length);
    const left = isOneEach ? batch : takeRows(batch, lefts);
    const rights = pick(partners, places);
    const right = readCells(cells, pick(starts, rights), types);
    const origins = table.origins ? joinedOrigins(shape.node, left.origins, table.origins, rights) : left.origins;
    const columns = [...storedColumns(left), ...positions.map((position) => right[position] ?? UNREAD)];
    const isUnmatched = (row: number): boolean => keys[row] < 0 || firsts[keys[row]] === firsts[keys[row] + 1];
    const unmatched = batch.length - report.length / 4;
    return {
      out: withColumns({ ...left, origins }, schema, columns),
      ports: demand.ports.includes('unmatchedLeft') ? { unmatchedLeft: filterRows(batch, isUnmatched) } : undefined,
      counts: { unmatchedLeft: unmatched },
      report:
        unmatched > 0
          ? withMisses(
              report,
              listMisses(batch, () => keyColumns, isUnmatched),
            )
          : report,
    };
  };
}

/**
 * The join as a step of the left rows' stage, with the right rows in a table. That cannot find a repeated
 * left key. `memory` is in megabytes.
 */
export function smallRightOf(shape: JoinShape, memory: number): SmallInput<PartnerTable> | undefined {
  if (expectsOne(shape, 'left')) return undefined;
  return {
    name: 'right',
    limit: Math.min(memory * SHARE_OF_MEMORY, 256) * 1024 * 1024,
    latePorts: shape.type === 'full' ? ['out', 'unmatchedRight'] : ['unmatchedRight'],
    open: (batches, context) => open(shape, batches, context),
    start: (demand, table) => start(shape, demand, table),
  };
}
