import path from 'node:path';
import { labelOf } from '../core/diagnostics/file-label.js';

/** A file as the page names it: from the project's folder, with forward slashes. */
export const projectNameOf = (file: string, folder: string): string => labelOf(file, folder).replaceAll(path.sep, '/');
