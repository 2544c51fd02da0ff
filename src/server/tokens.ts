import { createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { nameHint, namesOf } from '../core/diagnostics/names.js';
import { errorCode, Failure, Mistake, quote } from '../core/diagnostics/problems.js';
import { acquire } from '../core/disk/lock-file.js';
import { diskFailure, flush, onDisk } from '../core/disk/operations.js';
import { makePrivateFolder, PRIVATE_FILE } from '../core/disk/private-files.js';

const tokenShape = z.object({
  name: z.string(),
  /** Of the token's text, which is too random for a slower hash to add anything. */
  sha256: z.string(),
  clearance: z.array(z.string()),
  edit: z.boolean(),
  created: z.string(),
});

export type Token = z.infer<typeof tokenShape>;

const folderOf = (home: string): string => path.join(home, 'access');
const fileOf = (home: string): string => path.join(folderOf(home), 'tokens.json');
const hashOf = (secret: string): string => createHash('sha256').update(secret).digest('hex');

function readText(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return '[]';
    throw diskFailure('read', file, error);
  }
}

function parseTokens(text: string, file: string): Token[] {
  try {
    return z.array(tokenShape).parse(JSON.parse(text));
  } catch {
    throw new Failure('bad-tokens', `${file} is damaged, so no token is accepted`, {
      hint: 'restore it, or remove it and create the tokens again',
    });
  }
}

export const listTokens = (home: string): Token[] => parseTokens(readText(fileOf(home)), fileOf(home));

/** Reads the file at every call, so that a revoked token fails at once. */
export function tokenFinder(home: string): (secret: string) => Token | undefined {
  const file = fileOf(home);
  let known = { text: '[]', byHash: new Map<string, Token>() };
  return (secret) => {
    const text = readText(file);
    if (text !== known.text)
      known = { text, byHash: new Map(parseTokens(text, file).map((token) => [token.sha256, token])) };
    return known.byHash.get(hashOf(secret));
  };
}

function changeTokens(home: string, change: (tokens: readonly Token[]) => Token[]): Promise<void> {
  const file = fileOf(home);
  return onDisk('write', file, async () => {
    await makePrivateFolder(folderOf(home));
    const release = await acquire(`${file}.lock`);
    try {
      await fs.writeFile(`${file}.new`, `${JSON.stringify(change(listTokens(home)), null, 2)}\n`, {
        mode: PRIVATE_FILE,
      });
      await flush(`${file}.new`);
      await fs.rename(`${file}.new`, file);
      await flush(folderOf(home));
    } finally {
      await release();
    }
  });
}

/** Gives the token's text, which is kept nowhere. */
export async function createToken(
  home: string,
  { name, clearance, edit }: Pick<Token, 'name' | 'clearance' | 'edit'>,
): Promise<string> {
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N} _.@+-]{0,99}(?<! )$/u.test(name)) {
    throw new Mistake('bad-token', `a token cannot be called ${quote(name)}`, {
      hint: 'use up to 100 letters, digits, spaces and _.@+-',
    });
  }
  const secret = `flt_${randomBytes(32).toString('base64url')}`;
  await changeTokens(home, (tokens) => {
    if (namesOf(tokens).includes(name)) {
      throw new Mistake('bad-token', `there is a token ${quote(name)} already`, {
        hint: 'revoke it first, or take another name',
      });
    }
    const labels = [...new Set(clearance.filter(Boolean))];
    return [...tokens, { name, sha256: hashOf(secret), clearance: labels, edit, created: new Date().toISOString() }];
  });
  return secret;
}

export async function revokeToken(home: string, name: string): Promise<void> {
  const names = namesOf(listTokens(home));
  if (!names.includes(name)) {
    throw new Mistake('unknown-token', `there is no token ${quote(name)}`, { hint: nameHint(name, names, 'tokens') });
  }
  await changeTokens(home, (tokens) => tokens.filter((token) => token.name !== name));
}
