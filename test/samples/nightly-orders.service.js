import { postgresDatabases } from '../support/postgres.js';
import { loadsOrdersNightly } from './nightly-orders.js';

describe('the nightly sample on PostgreSQL', () => loadsOrdersNightly(postgresDatabases(), 'timestamptz'));
