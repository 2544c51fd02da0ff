import path from 'node:path';
import ts from 'typescript';

/** The errors of strict TypeScript in these files, each as `file:line: message`. `paths` says where packages are. */
export function typeErrorsOf(files, paths = {}) {
  const program = ts.createProgram(files, {
    strict: true,
    noEmit: true,
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    types: [],
    paths,
  });
  return files
    .map((file) => program.getSourceFile(file))
    .flatMap((source) => [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)])
    .map(({ file, start, messageText }) => {
      const line = file.getLineAndCharacterOfPosition(start).line + 1;
      return `${path.basename(file.fileName)}:${line}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`;
    });
}
