import {
  ArrowDownUp,
  Boxes,
  Braces,
  Calculator,
  Columns3,
  Combine,
  CopyCheck,
  Database,
  FileInput,
  FileOutput,
  Flag,
  Funnel,
  GitCompareArrows,
  Globe,
  Hash,
  ListChecks,
  ListEnd,
  type LucideIcon,
  MapPin,
  Puzzle,
  Rows3,
  ScrollText,
  Send,
  Sigma,
  Table2,
  TextCursorInput,
  TrendingUp,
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
  ['Match', GitCompareArrows],
  ['FindDuplicates', CopyCheck],
  ['Window', TrendingUp],
  ['Pivot', Columns3],
  ['Unpivot', Rows3],
  ['Validate', ListChecks],
  ['Limit', ListEnd],
  ['writeHTTP', Send],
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
