// A command is over long before optimized WebAssembly pays off, and optimizing SQLite is half of its time.
import v8 from 'node:v8';

v8.setFlagsFromString('--liftoff-only');
