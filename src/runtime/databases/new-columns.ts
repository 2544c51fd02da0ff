// `newColumns: "add"`: the columns that a table lacks are added in the run's transaction, where the database can.
import { findField } from '../../core/diagnostics/names.js';
import { Failure } from '../../core/diagnostics/problems.js';
import { sameType } from '../../core/values/types.js';
import { type Load, newColumnsOf, type Session, type Table, tableLabel } from '../../sdk/databases.js';

/** The rows of each node were checked against its own type, so the type of another node could change them. */
async function refuseRivalTypes(session: Session, loads: readonly Load[]): Promise<void> {
  const adders: { load: Load; table: Table }[] = [];
  for (const load of loads) {
    const table = await session.table(load.table);
    if (!table) continue;
    for (const other of adders.filter((adder) => adder.table.sqlName === table.sqlName)) {
      const theirs = newColumnsOf(other);
      const odd = newColumnsOf({ load, table }).find(
        ({ name, type }) => !sameType(theirs[findField(theirs, name)]?.type ?? type, type),
      );
      if (!odd) continue;
      const message = `nodes "${other.load.node}" and "${load.node}" would add the column "${odd.name}" to ${tableLabel(load)}, with different types`;
      throw new Failure('database', message, { hint: 'give it the same type in both' });
    }
    adders.push({ load, table });
  }
}

/** Before the transaction. With `isFinal`, the run is committed already. */
export async function addColumnsAhead(session: Session, loads: readonly Load[], isFinal: boolean): Promise<void> {
  const adding = loads.filter(({ addsColumns }) => addsColumns);
  if (adding.length > 1 && !isFinal) await refuseRivalTypes(session, adding);
  if (!session.addColumnsAhead) return;
  for (const load of adding) {
    const table = await session.table(load.table);
    const columns = table ? newColumnsOf({ load, table }) : [];
    if (table && columns.length > 0) await session.addColumnsAhead(table, columns, isFinal);
  }
}

/** In the transaction. Gives the table as it is then. */
export async function withNewColumns(session: Session, load: Load, table: Table): Promise<Table> {
  const columns = newColumnsOf({ load, table });
  for (const column of columns) await session.run(session.dialect.addColumn(table.sqlName, column));
  return columns.length > 0 ? ((await session.table(load.table)) as Table) : table;
}

/** Such a transaction was only a trial. */
export async function hasPendingColumns(session: Session, loads: readonly Load[]): Promise<boolean> {
  for (const load of session.addColumnsAhead ? loads.filter(({ addsColumns }) => addsColumns) : []) {
    if ((await session.table(load.table))?.columns.some(({ isPending }) => isPending)) return true;
  }
  return false;
}
