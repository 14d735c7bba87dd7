"""Team files, `export` and `import`."""
