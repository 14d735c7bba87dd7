-- How linters' findings were mended. Conventions are drawn from these.
CREATE TABLE mends (project TEXT NOT NULL, rule TEXT NOT NULL, at REAL NOT NULL, body TEXT NOT NULL);
CREATE INDEX mends_by_rule ON mends (project, rule, at);

-- The rules, as digests, whose conventions were forgotten.
CREATE TABLE forgotten_rules (project TEXT NOT NULL, rule TEXT NOT NULL, PRIMARY KEY (project, rule)) WITHOUT ROWID;

-- The failures that passed at once when the same line was run again, with no command or edit in between.
CREATE TABLE flukes (diagnosis TEXT PRIMARY KEY REFERENCES diagnoses ON DELETE CASCADE) WITHOUT ROWID;
