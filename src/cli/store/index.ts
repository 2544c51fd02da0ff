export { changes, conflicts } from './claims.js';
export { edit } from './edit.js';
export { exportOntology, query } from './export.js';
export { file, files } from './files.js';
export { history } from './history.js';
export { importFile } from './import.js';
export { list } from './list.js';
export { rollback } from './rollback.js';
export { types } from './types.js';
