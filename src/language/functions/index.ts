import type { FunctionDefinition } from './define-function.js';
import { arrayMemberFunctions } from './collections/array-members.js';
import { arrayFunctions } from './collections/arrays.js';
import { castFunctions, geographyFunctions } from './casts.js';
import { dateArithmeticFunctions } from './dates/date-arithmetic.js';
import { datePartFunctions } from './dates/date-parts.js';
import { dateFunctions } from './dates/dates.js';
import { encodingFunctions } from './text/encodings.js';
import { formatFunctions } from './numbers/formats.js';
import { jsonFunctions } from './json/json.js';
import { keyFunctions } from './text/keys.js';
import { lambdaFunctions } from './collections/lambdas.js';
import { mapFunctions } from './collections/maps.js';
import { nullFunctions } from './nulls.js';
import { numberFunctions } from './numbers/numbers.js';
import { paddingFunctions } from './text/padding.js';
import { patternFunctions } from './text/patterns.js';
import { roundingFunctions } from './numbers/rounding.js';
import { sequence } from './collections/sequence.js';
import { substringFunctions } from './text/substrings.js';
import { textFunctions } from './text/basics.js';
import { toNumber } from './numbers/to-number.js';

const groups: Readonly<Record<string, readonly FunctionDefinition[]>> = {
  General: [...nullFunctions, ...castFunctions],
  Text: [...textFunctions, ...paddingFunctions, ...substringFunctions],
  'Keys and distances': keyFunctions,
  Patterns: patternFunctions,
  Encodings: encodingFunctions,
  Numbers: [...roundingFunctions, ...formatFunctions, toNumber, ...numberFunctions],
  Dates: [...dateFunctions, ...datePartFunctions, ...dateArithmeticFunctions],
  Arrays: [...arrayFunctions, ...arrayMemberFunctions, sequence],
  'Structs and maps': mapFunctions,
  Lambdas: lambdaFunctions,
  JSON: jsonFunctions,
  Geography: geographyFunctions,
};

export const builtinFunctions: readonly FunctionDefinition[] = Object.entries(groups).flatMap(([group, definitions]) =>
  definitions.map((definition) => ({ ...definition, group })),
);
