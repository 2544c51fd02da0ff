export { formatJson, jsonOf, jsonString } from './json-format.js';
export { JsonSyntaxError, parseJson } from './json-parse.js';
export { fromJson, isJsonArray, isJsonObject, toJson } from './json-values.js';
