// What a front end needs to read the store. Each function takes a session, from `readStore` or a `LiveStore`, and a
// clearance. A key is a list of texts, one for each of its parts.
export { readStore } from '../store/workspace.js';
export type { Bounds } from './bounds.js';
export { type Comparison, type Condition, type Operator, OPERATORS } from './conditions.js';
export { type IngestedFile, listFiles } from './files.js';
export { parseFilter, parseOrder } from './filter-text.js';
export { countObjects, type Criteria, findObjects, type FoundObject, type Page, type PageRequest } from './find.js';
export { type History, historyOf, type Version } from './history.js';
export { followLink, type LinkedPage, type LinkEnd, type LinkName, linksOfObject } from './links.js';
export { type ListedOntology, listOntologies } from './objects.js';
export type { Order } from './order.js';
export { type Points, pointsOf, type PointsRequest } from './points.js';
export { listRuns, type StoredRun } from './runs.js';
export { changesOf, type ObjectChange } from './changes.js';
export { type Conflict, conflictsOf } from './conflicts.js';
