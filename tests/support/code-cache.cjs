// Preloaded into the Playwright processes of these tests. Each would spend a third of its start on compiling Playwright's
// own bundles, and Node 20 keeps no compiled code by itself.
const fs = process.getBuiltinModule('node:fs');
const Module = process.getBuiltinModule('node:module');
const path = process.getBuiltinModule('node:path');
const vm = process.getBuiltinModule('node:vm');

const CACHE = path.join(__dirname, '../../node_modules/.cache/compiled', process.version);
const OF_PLAYWRIGHT = /node_modules[\\/]playwright(-core)?[\\/]/;
const compile = Module.prototype._compile;

function store(script, file) {
  try {
    fs.mkdirSync(CACHE, { recursive: true });
    fs.writeFileSync(`${file}.${process.pid}`, script.createCachedData());
    fs.renameSync(`${file}.${process.pid}`, file);
  } catch {
    // The checkout may be another user's.
  }
}

Module.prototype._compile = function (source, file, ...rest) {
  // A script of `vm` cannot import(), which the bundles do only for features that no test uses.
  const isWorthIt = source.length > 50_000 && OF_PLAYWRIGHT.test(file);
  if (!isWorthIt || (!file.includes('Bundle') && source.includes('import(')))
    return compile.call(this, source, file, ...rest);
  const stored = path.join(CACHE, `${path.basename(file)}-${source.length}-${fs.statSync(file).mtimeMs}`);
  const cachedData = fs.existsSync(stored) ? fs.readFileSync(stored) : undefined;
  const script = new vm.Script(Module.wrap(source), { filename: file, cachedData });
  // By then it has the functions that were called, too.
  if (!cachedData) process.once('exit', () => store(script, stored));
  const body = script.runInThisContext();
  return body.call(this.exports, this.exports, Module.createRequire(file), this, file, path.dirname(file));
};
