//! Fetches a source's files or pages. One file for each method, behind one trait.
