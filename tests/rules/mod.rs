//! Rule sets, enrichment and the tools for trying them.
