// Turns each src/**/NAME.peggy into NAME.grammar.js and its declarations. Two kinds of comment steer it:
//   // @start Rule, Other      the rules that a parse may start from
//   // @include ../other.peggy a grammar whose rules follow this one's; this one's rules of the same name win
import fs from 'node:fs';
import path from 'node:path';
import peggy from 'peggy';

const directive = (text, name) => [...text.matchAll(new RegExp(`^// @${name} (.+)$`, 'gm'))].map(([, value]) => value);

const firstRuleWins = {
  use(config) {
    config.passes.prepare.unshift((ast) => {
      ast.rules = ast.rules.filter((rule, index) => ast.rules.findIndex(({ name }) => name === rule.name) === index);
    });
  },
};

export function generateParsers() {
  const grammars = fs.readdirSync('src', { recursive: true }).filter((name) => name.endsWith('.peggy'));
  for (const file of grammars.map((name) => path.join('src', name))) {
    const text = fs.readFileSync(file, 'utf8');
    const files = [file, ...directive(text, 'include').map((name) => path.join(path.dirname(file), name))];
    const startRules = directive(text, 'start').flatMap((list) => list.split(/,\s*/));
    const parser = peggy.generate(
      files.map((source) => ({ source, text: fs.readFileSync(source, 'utf8') })),
      { output: 'source', format: 'es', plugins: [firstRuleWins], allowedStartRules: startRules },
    );
    fs.writeFileSync(file.replace(/\.peggy$/, '.grammar.js'), parser);
    fs.writeFileSync(
      file.replace(/\.peggy$/, '.grammar.d.ts'),
      'export function parse(text: string, options?: Record<string, unknown>): unknown;\n',
    );
  }
}
