import { type Batch, fileOf, withColumns } from '../../../core/batch/batch.js';
import { storedColumns } from '../../../core/batch/column.js';
import { trailColumnOf } from '../../../core/batch/trails.js';
import type { PlainCsv } from '../../../core/table/file-rows.js';
import { INT, type Schema, STRING } from '../../../core/values/types.js';
import { type Appender, type Connection, sqlColumns } from '../../../engine/index.js';
import { objectSchema, type Ontology } from '../../ontology/ontology.js';
import { unionSql } from '../../store/hierarchy.js';
import { FlatPart } from './flat-part.js';
import { stagePlainCsv } from './plain-csv.js';
import { RowLabels } from './row-labels.js';
import { copyToParquet, parquetSql, type Staged, type WithTrails } from './staged.js';

/** Each is a branch of every later query, so a folder of files must not make thousands. */
const MOST_SEGMENTS = 200;

export interface Scratch {
  readonly newName: () => string;
  newFile(): string;
}

/** Gathers the rows that one node brings for one ontology, from any number of files, in their order. */
export class Staging {
  /** How many there are so far. */
  rows = 0;
  readonly labels: RowLabels;
  private readonly segments: string[] = [];
  private readonly schema: Schema;
  /** The rows from this ordinal on are in no segment yet: they are in `flat` or in `table`. */
  private first = 0;
  private hasTrails = false;
  private flat?: FlatPart;
  /** Takes rows of any type, from the first batch that `flat` cannot. */
  private table?: { readonly name: string; readonly appender: Appender };

  constructor(
    private readonly database: Connection,
    readonly ontology: Ontology,
    private readonly scratch: Scratch,
  ) {
    this.labels = new RowLabels(database, scratch.newName);
    this.schema = [
      ...ontology.properties,
      { name: 'marking', type: STRING },
      { name: 'file', type: STRING },
      { name: 'line', type: INT },
      { name: 'trail', type: STRING },
    ];
  }

  /** The batches hold valid objects. */
  async append(batches: AsyncIterable<Batch>): Promise<void> {
    for await (const batch of batches) {
      if (!this.table) this.flat ??= FlatPart.for(objectSchema(this.ontology), this.scratch.newFile());
      if (!(await this.flat?.append(batch))) {
        const files = Array.from({ length: batch.length }, (_, row) => fileOf(batch, row));
        const { appender } = this.table ?? (await this.openTable());
        appender.append(
          withColumns(batch, this.schema, [
            ...storedColumns(batch),
            files,
            batch.origins.lines,
            trailColumnOf(batch.origins),
          ]),
        );
      }
      this.hasTrails ||= Boolean(batch.origins.trails);
      await this.labels.add(batch, this.rows);
      this.rows += batch.length;
    }
  }

  /** Tells whether the file was plain and valid by `rules`, and so was taken. */
  async appendPlain(csv: PlainCsv, rules: Ontology, withTrails?: WithTrails): Promise<boolean> {
    if (this.segments.length >= MOST_SEGMENTS) return false;
    const staged = await stagePlainCsv(this.database, rules, csv, () => this.scratch.newFile(), withTrails);
    if (!staged) return false;
    this.hasTrails ||= withTrails !== undefined;
    await this.endSegment();
    this.segments.push(`SELECT * REPLACE (ordinal + ${this.rows} AS ordinal) FROM ${staged.sql}`);
    this.first = this.rows += staged.rows;
    return true;
  }

  async finish(): Promise<Staged> {
    // Without rows, an empty table gives the columns.
    if (this.rows === 0 && !this.table) await this.openTable();
    await this.endSegment();
    const trail = this.hasTrails ? `nullif(trail, '')` : undefined;
    return { rows: this.rows, sql: unionSql(this.segments), trail, labels: this.labels.table };
  }

  private async openTable(): Promise<NonNullable<Staging['table']>> {
    await this.endSegment();
    const table = this.scratch.newName();
    const { length } = this.ontology.properties;
    const columns = this.schema.map(({ name, type }, index) => ({ name: index < length ? `p${index}` : name, type }));
    await this.database.run(`CREATE TABLE ${table} (${sqlColumns(columns)})`);
    return (this.table = { name: table, appender: await this.database.appender(table, this.schema) });
  }

  private async endSegment(): Promise<void> {
    const { flat, table, first } = this;
    [this.flat, this.table, this.first] = [undefined, undefined, this.rows];
    const segment = await flat?.finish(first);
    if (segment) this.segments.push(segment);
    if (!table) return;
    const file = this.scratch.newFile();
    table.appender.close();
    await copyToParquet(this.database, `FROM ${table.name}`, file);
    await this.database.run(`DROP TABLE ${table.name}`);
    this.segments.push(`SELECT *, file_row_number + ${first} AS ordinal FROM ${parquetSql(file)}`);
  }
}
