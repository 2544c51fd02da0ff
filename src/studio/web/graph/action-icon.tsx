import {
  ArrowDownUp,
  Boxes,
  Braces,
  Calculator,
  Columns3,
  Combine,
  Database,
  FileInput,
  FileOutput,
  Flag,
  Funnel,
  Globe,
  Hash,
  type LucideIcon,
  MapPin,
  Puzzle,
  ScrollText,
  Sigma,
  Table2,
  TextCursorInput,
  Workflow,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { ActionInfo } from '../../protocol.js';

const byGroup = new Map<string, readonly [LucideIcon, string]>([
  ['Files', [FileOutput, 'blue']],
  ['Databases', [Database, 'blue']],
  ['Rows and columns', [Columns3, 'teal']],
  ['Tables', [Table2, 'teal']],
  ['Templates and queries', [Braces, 'pink']],
  ['Web', [Globe, 'orange']],
  ['Objects', [Boxes, 'violet']],
  ['Flow', [Workflow, 'slate']],
]);

const byName = new Map<string, LucideIcon>([
  ['Calculator', Calculator],
  ['ColumnRename', TextCursorInput],
  ['Filter', Funnel],
  ['InsertKey', Hash],
  ['InlineTable', Table2],
  ['Sort', ArrowDownUp],
  ['Aggregate', Sigma],
  ['Join', Combine],
  ['nominatimGeocoding', MapPin],
  ['logRows', ScrollText],
  ['RunToFinishLine', Flag],
]);

export function ActionIcon({ action }: { action?: ActionInfo }): ReactNode {
  const [ofGroup, colour] = byGroup.get(action?.group ?? '') ?? [Puzzle, 'slate'];
  const readsFile = action?.group === 'Files' && action.name.startsWith('read');
  const Icon = byName.get(action?.name ?? '') ?? (readsFile ? FileInput : ofGroup);
  return (
    <span className={`action-icon ${colour}`}>
      <Icon />
    </span>
  );
}
