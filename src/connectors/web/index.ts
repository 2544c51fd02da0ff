import type { ActionDefinition } from '../../sdk/index.js';
import { httpRequest } from './http-request.js';
import { nominatimGeocoding } from './nominatim-geocoding.js';
import { readHTTP } from './read-http.js';
import { writeHTTP } from './write-http.js';

export const webActions: readonly ActionDefinition[] = [nominatimGeocoding, httpRequest, readHTTP, writeHTTP];
