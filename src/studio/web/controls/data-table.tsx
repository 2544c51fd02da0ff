import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef } from 'react';
import type { Cell, Column, TableData } from '../../protocol.js';
import { classes, number } from '../app/wording.js';
import { CellView } from './cell-view.js';

export interface ColumnLook {
  readonly className?: string;
  readonly badge?: ReactNode;
  /** What stands for a cell, where that is not just its value. */
  show?(cell: Cell): ReactNode;
}

interface Props {
  label: string;
  table: TableData;
  isStale?: boolean;
  /** How many rows come before these. */
  offset?: number;
  chosenRow?: number;
  /** When it changes, these are other rows, and are shown from the top. */
  listing?: string;
  /** What a click on a heading does. */
  columnHint?: string;
  lookOf?(column: Column, index: number): ColumnLook;
  onColumn?(name: string): void;
  onRow?(index: number): void;
}

const isNumeric = ({ type }: Column): boolean => /^(INT|DOUBLE|DECIMAL)/.test(type);

/** The rows are one stop for Tab, and the arrows go between them. */
function moveFocus(event: KeyboardEvent): void {
  const row = event.currentTarget.closest('tr');
  const next = { ArrowUp: row?.previousElementSibling, ArrowDown: row?.nextElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.querySelector('button')?.focus();
}

export function DataTable(props: Props): ReactNode {
  const { label, table, isStale, offset = 0, chosenRow = -1, listing, columnHint, lookOf, onColumn, onRow } = props;
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => void scroller.current?.scrollTo({ top: 0 }), [listing]);
  const looks = table.columns.map((column, index) => lookOf?.(column, index) ?? {});
  const names = table.columns.map((column, index) => classes(looks[index].className, isNumeric(column) && 'numeric'));
  return (
    <div className={classes('data-table', isStale && 'stale')} tabIndex={0} ref={scroller}>
      <table aria-label={label} aria-busy={isStale}>
        <thead>
          <tr>
            <td className="row-number" />
            {table.columns.map(({ name, type }, index) => (
              <th key={index} scope="col" className={names[index]}>
                <button type="button" disabled={!onColumn} title={columnHint} onClick={() => onColumn?.(name)}>
                  <span className="name">{name}</span>
                  <span className="row">
                    <span className="type clipped" title={type}>
                      {type}
                    </span>
                    {looks[index].badge}
                  </span>
                </button>
              </th>
            ))}
            <td className="filler" />
          </tr>
        </thead>
        <tbody>
          {table.rows.map((cells, row) => (
            <tr
              key={offset + row}
              className={classes(onRow && 'choosable', row === chosenRow && 'chosen')}
              onClick={() => onRow?.(row)}
            >
              <td className="row-number">
                {onRow ? (
                  <button
                    type="button"
                    aria-label={`Open row ${offset + row + 1}`}
                    tabIndex={row === Math.max(0, chosenRow) ? 0 : -1}
                    onKeyDown={moveFocus}
                  >
                    {number(offset + row + 1)}
                  </button>
                ) : (
                  number(offset + row + 1)
                )}
              </td>
              {cells.map((cell, index) => (
                <td key={index} className={names[index]}>
                  {looks[index].show?.(cell) ?? <CellView cell={cell} isTabStop={!onRow} />}
                </td>
              ))}
              <td className="filler" />
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
