-- +goose Up

-- A field may be the message's key or a header, so an aside needs them to be read again.
ALTER TABLE asides ADD COLUMN message_key BYTEA;
ALTER TABLE asides ADD COLUMN headers BYTEA;

-- The row with no field counts a format's frames. The others count those that had an unknown field.
CREATE TABLE formats (
    feed         TEXT   NOT NULL,
    run          BIGINT NOT NULL,
    window_start BIGINT NOT NULL,
    format       TEXT   NOT NULL,
    field        TEXT   NOT NULL,
    frames       BIGINT NOT NULL,
    failures     BIGINT NOT NULL,
    PRIMARY KEY (feed, run, window_start, format, field)
);

-- The seqs that `where` left out, which are no gaps.
CREATE TABLE filtered (
    feed         TEXT   NOT NULL,
    run          BIGINT NOT NULL,
    window_start BIGINT NOT NULL,
    ranges       BYTEA  NOT NULL
);
CREATE INDEX filtered_by_window ON filtered (feed, run, window_start);

-- The highest version that each day has of an entity. SQLite keeps the rows in order of their key, or each update
-- would write a page of its own.
CREATE TABLE versions (
    feed         TEXT    NOT NULL,
    run          BIGINT  NOT NULL,
    since        BIGINT  NOT NULL, -- the start of the day, or of a definition within it
    slot         BIGINT  NOT NULL, -- a hash of the entity
    entity       BYTEA   NOT NULL,
    rank         BYTEA   NOT NULL,
    version      BYTEA   NOT NULL,
    event_time   BIGINT  NOT NULL,
    partition_no INTEGER NOT NULL,
    offset_no    BIGINT  NOT NULL,
    index_no     INTEGER NOT NULL,
    seal         BIGINT  NOT NULL,
    payload      BYTEA   NOT NULL,
    PRIMARY KEY (feed, run, since, slot, entity)
) /* clustered */;
