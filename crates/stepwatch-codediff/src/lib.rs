//! Code size and disassembly differences. Internal to stepwatch.
