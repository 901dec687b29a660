-- Version 1 of the job log. Times are Unix seconds and durations nanoseconds.

CREATE TABLE jobs (
  number    INTEGER PRIMARY KEY,
  id        TEXT NOT NULL UNIQUE,
  digest    BLOB,
  service   TEXT NOT NULL,
  mode      TEXT NOT NULL,
  kind      INTEGER NOT NULL,
  tasks     INTEGER NOT NULL,
  received  INTEGER NOT NULL,
  done      INTEGER NOT NULL,
  failed    INTEGER NOT NULL,
  runtime   INTEGER NOT NULL,
  submitted REAL NOT NULL,
  finished  REAL NOT NULL,
  problem   TEXT NOT NULL
);
CREATE INDEX jobs_by_kind ON jobs (kind);

-- Apart from jobs, whose rows are rewritten with every commit, because code can be large.
CREATE TABLE specs (job INTEGER PRIMARY KEY, spec BLOB NOT NULL);

-- A row holds the inputs of consecutive tasks, from first on.
CREATE TABLE inputs (job INTEGER NOT NULL, first INTEGER NOT NULL, inputs BLOB NOT NULL, PRIMARY KEY (job, first));

-- The key makes it an error to record a result twice.
CREATE TABLE results (
  job INTEGER NOT NULL, task INTEGER NOT NULL, failed INTEGER NOT NULL, value BLOB, PRIMARY KEY (job, task)
);

CREATE TABLE attempts (
  job INTEGER NOT NULL, task INTEGER NOT NULL, worker TEXT NOT NULL,
  start REAL NOT NULL, finish REAL NOT NULL, outcome TEXT NOT NULL
);

CREATE TABLE workers (
  name TEXT PRIMARY KEY, alive INTEGER NOT NULL, observed INTEGER NOT NULL,
  failures INTEGER NOT NULL, completed INTEGER NOT NULL, outvoted INTEGER NOT NULL
) WITHOUT ROWID;
