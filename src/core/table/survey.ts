import { limits } from '../diagnostics/limits.js';
import { findName, nameHint } from '../diagnostics/names.js';
import { Failure, Mistake } from '../diagnostics/problems.js';
import { type Field, type Schema, STRING } from '../values/types.js';
import type { Spelling } from './cell-reader.js';
import { choiceOf, type Convention, Evidence } from './conventions.js';
import type { ExtraRowOptions } from './finding/extra-rows.js';
import { cellText, extentOf, type Grid, isFilled } from './grid.js';
import { type Habits, HabitSurvey } from './habits.js';
import { columnNames } from './finding/header.js';
import { smallInteger } from './numbers.js';
import type { TopRow } from './finding/top-rows.js';

/** The rows that settle how a file spells its values. */
export const SURVEYED_ROWS = 10_000;

export interface TableOptions extends Spelling, ExtraRowOptions {
  /** Columns that must be there, with their types. They take the name as it is spelled here. */
  readonly columns?: Schema;
  /** The same for columns that may be missing. */
  readonly optionalColumns?: Schema;
  /** Unless given, there must be a header, and a first row that looks like data is refused. */
  readonly header?: boolean;
  readonly skipLines?: number;
  /** Which of day and month stands first in the pattern behind `readDate`. */
  readonly dateOrder?: Convention;
}

/** What is known of one file's table. Plain data. */
export interface Table {
  readonly label: string;
  readonly schema: Schema;
  /** For each column. Null where no value has shown one. */
  readonly conventions: readonly (Convention | null)[];
  /** For each column. */
  readonly habits: readonly Habits[];
  /** A row with fewer cells is cut short. */
  readonly leastCells: number;
  readonly headerLine?: number;
  /** The lines above the table. */
  readonly skippedLines: number;
}

/** Learns from the rows below `first` which unnamed columns are in use, and how the typed ones are spelled. */
export class Survey {
  private readonly fields: Field[];
  private readonly evidence = new Map<number, Evidence>();
  private readonly habits = new Map<number, HabitSurvey>();
  private readonly namedCells: number;
  private usedCells: number;
  private rows = 0;

  /** `first` is the header, or else the first row of data. `knownCells` are known to be in use. */
  constructor(
    private readonly label: string,
    private readonly first: TopRow,
    private readonly options: TableOptions,
    knownCells = 0,
  ) {
    if (first.cells.length > limits.columns) {
      throw new Failure(
        'too-many-columns',
        `${label}:${first.line} has more than the limit of ${limits.columns} columns`,
      );
    }
    const header = options.header === false ? first.cells.map(() => '') : first.cells;
    this.fields = columnNames(header).map((name) => ({ name, type: STRING }));
    this.namedCells = extentOf(header);
    this.usedCells = Math.max(this.namedCells, knownCells);
    this.declare();
  }

  get wantsRows(): boolean {
    return this.rows < SURVEYED_ROWS && (this.habits.size > 0 || this.usedCells < this.fields.length);
  }

  add(grid: Grid): void {
    const { nulls = [] } = this.options;
    const end = Math.min(grid.length, SURVEYED_ROWS - this.rows);
    this.rows += end;
    for (let row = 0; row < end; row++) {
      for (let column = this.usedCells; column < this.fields.length; column++) {
        if (isFilled(cellText(grid.cell(row, column)))) this.usedCells = column + 1;
      }
    }
    for (const [column, habits] of this.habits) {
      const evidence = this.evidence.get(column);
      for (let row = 0; row < end; row++) {
        const cell = grid.cell(row, column);
        if (typeof cell !== 'string' || smallInteger(cell) !== undefined || nulls.includes(cell)) continue;
        if (!this.isAligned(grid, row)) continue;
        habits.add(cell, grid.lines[row]);
        evidence?.add(cell, grid.lines[row]);
      }
    }
  }

  finish(): Table {
    const { label, first, options } = this;
    const schema = this.fields.slice(0, Math.max(1, this.usedCells));
    const all = [...this.evidence.values()];
    const hasHeader = options.header !== false;
    return {
      label,
      schema,
      habits: schema.map((_, index) => this.habits.get(index)?.decide(label) ?? {}),
      conventions: schema.map(
        (field, index) => this.given(field) ?? this.evidence.get(index)?.decide(all, label) ?? null,
      ),
      leastCells: hasHeader ? this.namedCells : schema.length,
      headerLine: hasHeader ? first.line : undefined,
      skippedLines: first.line - 1,
    };
  }

  /** The cells of a row that is too long say nothing about the columns that they happen to stand in. */
  private isAligned(grid: Grid, row: number): boolean {
    return !isFilled(cellText(grid.cell(row, this.fields.length)));
  }

  private given(field: Field): Convention | undefined {
    const choice = choiceOf(field);
    return choice && (choice.param === 'decimal' ? this.options.decimal : this.options.dateOrder);
  }

  private declare(): void {
    const { label, first, options } = this;
    const { columns = [], optionalColumns = [] } = options;
    const names = this.fields.map(({ name }) => name);
    const wanted = [...columns, ...optionalColumns];
    for (const field of wanted) {
      const index = findName(names, field.name.normalize());
      const isTaken = index >= 0 && names[index] !== field.name && wanted.some(({ name }) => name === names[index]);
      if (index < 0 || isTaken) {
        if (!columns.includes(field)) continue;
        throw new Mistake('unknown-column', `${label}:${first.line} has no column "${field.name}"`, {
          param: ['columns', field.name],
          atKey: true,
          hint: nameHint(field.name, names, 'columns'),
        });
      }
      this.fields[index] = field;
      this.usedCells = Math.max(this.usedCells, index + 1);
      const choice = choiceOf(field);
      if (choice) this.habits.set(index, new HabitSurvey(field, options));
      if (!choice || this.given(field)) continue;
      this.evidence.set(index, new Evidence(field, choice, options.prefersPoint));
    }
  }
}
