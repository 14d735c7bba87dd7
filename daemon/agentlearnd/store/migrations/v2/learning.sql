-- Both are derived from the body. A row of format 1 has no scope until the daemon has read its error again.
ALTER TABLE gotchas ADD COLUMN scope TEXT;
ALTER TABLE gotchas ADD COLUMN kind TEXT NOT NULL DEFAULT 'fix';
CREATE INDEX gotchas_without_scope ON gotchas (id) WHERE scope IS NULL;
CREATE INDEX gotchas_that_are_guesses ON gotchas (id) WHERE kind != 'fix';

-- What else a gotcha is found by; see core/gotchas/keys.py.
CREATE TABLE gotcha_keys (key TEXT NOT NULL, project TEXT NOT NULL, standing REAL NOT NULL, number INTEGER NOT NULL);
CREATE INDEX gotcha_keys_by_key ON gotcha_keys (key, project, standing DESC, number);
CREATE INDEX gotcha_keys_by_gotcha ON gotcha_keys (number);

-- What a hint said, where that was not its gotcha's stored fix.
CREATE TABLE hint_steps (
    hint INTEGER PRIMARY KEY REFERENCES hints ON DELETE CASCADE,
    steps TEXT NOT NULL, -- JSON
    is_filled INTEGER NOT NULL
);

-- How the changes before a pass were weighed.
CREATE TABLE weighings (diagnosis TEXT PRIMARY KEY REFERENCES diagnoses ON DELETE CASCADE, body TEXT NOT NULL);
CREATE INDEX diagnoses_by_fingerprint ON diagnoses (project, fingerprint, reason, closed_at);

-- Which sourced file was last seen to set each variable. No value is kept.
CREATE TABLE sourced_variables (
    project TEXT NOT NULL,
    variable TEXT NOT NULL,
    path TEXT NOT NULL,
    step TEXT NOT NULL, -- JSON
    at REAL NOT NULL,
    PRIMARY KEY (project, variable, path)
) WITHOUT ROWID;
