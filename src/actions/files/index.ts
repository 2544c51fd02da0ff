import type { ActionDefinition } from '../../plugin/index.js';
import { openStream } from './open-stream.js';
import { readCSV } from './read-csv.js';
import { writeCSV } from './write-csv.js';
import { writeText } from './write-text.js';

export const fileActions: readonly ActionDefinition[] = [readCSV, writeCSV, writeText, openStream];
