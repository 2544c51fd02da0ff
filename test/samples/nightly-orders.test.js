import { sqliteFile } from '../support/database-files.js';
import { loadsOrdersNightly } from './nightly-orders.js';

describe('the nightly sample, with SQLite for the shop', () => loadsOrdersNightly(sqliteFile, 'TIMESTAMP'));
