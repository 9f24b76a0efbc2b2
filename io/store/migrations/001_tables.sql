-- The same text serves SQLite and PostgreSQL. Times are Unix milliseconds. Run 0 is the stream layer.

-- +goose Up

-- One row a feed. Changing it is what makes a commit, and what fences an older attempt.
CREATE TABLE feeds (
    feed       TEXT PRIMARY KEY,
    attempt    BIGINT  NOT NULL DEFAULT 0,
    commit_no  BIGINT  NOT NULL DEFAULT 0,
    stopping   BOOLEAN NOT NULL DEFAULT FALSE,
    origin     TEXT    NOT NULL DEFAULT '{}',
    progress   TEXT    NOT NULL DEFAULT '{}',
    counts     TEXT    NOT NULL DEFAULT '{}',
    pruned     BIGINT  NOT NULL DEFAULT 0,
    last_id    BIGINT  NOT NULL DEFAULT 0 -- of the feed's runs and checks
);

-- A window's rows have share 0 once it is final. Before that it has rows for each attempt and shard.
CREATE TABLE windows (
    feed         TEXT   NOT NULL,
    run          BIGINT NOT NULL,
    window_start BIGINT NOT NULL,
    window_end   BIGINT NOT NULL,
    share        BIGINT NOT NULL,
    group_key    TEXT   NOT NULL,
    count        BIGINT NOT NULL,
    checksum     TEXT   NOT NULL,
    measures     TEXT   NOT NULL,
    seal         BIGINT NOT NULL, -- a hash of the row, which tells a changed one
    PRIMARY KEY (feed, run, window_start, share, group_key)
);

CREATE TABLE coverage (
    feed         TEXT   NOT NULL,
    run          BIGINT NOT NULL,
    window_start BIGINT NOT NULL,
    window_end   BIGINT NOT NULL,
    ranges       BYTEA  NOT NULL,
    PRIMARY KEY (feed, run, window_start)
);

-- What the ledger knows of the stream's windows that have no final rows.
CREATE TABLE journal (
    feed         TEXT   NOT NULL,
    window_start BIGINT NOT NULL,
    window_end   BIGINT NOT NULL,
    pages        BYTEA  NOT NULL,
    marks        BYTEA  NOT NULL
);
CREATE INDEX journal_by_window ON journal (feed, window_start);

-- The seqs of the stream's windows that had ended by `closed`.
CREATE TABLE history (
    feed   TEXT PRIMARY KEY,
    closed BIGINT NOT NULL,
    ranges BYTEA  NOT NULL
);

-- Late records and dead letters.
CREATE TABLE asides (
    feed         TEXT    NOT NULL,
    run          BIGINT  NOT NULL,
    belongs      BIGINT  NOT NULL, -- the event time if it can be trusted, else the arrival time
    partition_no INTEGER NOT NULL,
    offset_no    BIGINT  NOT NULL,
    index_no     INTEGER NOT NULL,
    reason       TEXT    NOT NULL,
    detail       TEXT    NOT NULL,
    arrived      BIGINT  NOT NULL,
    source       TEXT    NOT NULL, -- empty if the frame is too damaged to have one
    epoch        BIGINT  NOT NULL,
    seq          TEXT    NOT NULL,
    event_time   BIGINT  NOT NULL,
    frame        BYTEA   NOT NULL,
    PRIMARY KEY (feed, run, belongs, partition_no, offset_no, index_no)
);
CREATE INDEX asides_by_claim ON asides (feed, run, event_time) WHERE event_time <> belongs;

CREATE TABLE spans (
    feed         TEXT    NOT NULL,
    run          BIGINT  NOT NULL,
    quarter      BIGINT  NOT NULL,
    topic_id     TEXT    NOT NULL,
    partition_no INTEGER NOT NULL,
    first_offset BIGINT  NOT NULL,
    last_offset  BIGINT  NOT NULL,
    PRIMARY KEY (feed, run, quarter, topic_id, partition_no)
);

CREATE TABLE runs (
    feed      TEXT   NOT NULL,
    run       BIGINT NOT NULL,
    day_start BIGINT NOT NULL,
    day_end   BIGINT NOT NULL,
    state     TEXT   NOT NULL, -- running or published
    body      TEXT   NOT NULL,
    PRIMARY KEY (feed, run)
);

CREATE TABLE reports (
    feed     TEXT   NOT NULL,
    day      TEXT   NOT NULL,
    day_end  BIGINT NOT NULL,
    check_no BIGINT NOT NULL,
    status   TEXT   NOT NULL,
    body     TEXT   NOT NULL,
    PRIMARY KEY (feed, day)
);

CREATE TABLE differences (
    feed         TEXT   NOT NULL,
    day          TEXT   NOT NULL,
    check_no     BIGINT NOT NULL,
    window_start BIGINT NOT NULL,
    cause        TEXT   NOT NULL,
    ranges       BYTEA  NOT NULL,
    PRIMARY KEY (feed, day, check_no, window_start, cause)
);

-- The numbers that `send` has given to sources, whether they were written as names or as numbers.
CREATE TABLE sources (
    feed   TEXT   NOT NULL,
    source BIGINT NOT NULL,
    name   TEXT   NOT NULL,
    PRIMARY KEY (feed, source),
    UNIQUE (feed, name)
);
