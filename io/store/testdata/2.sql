CREATE TABLE plumbline_schema (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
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
CREATE TABLE journal (
    feed         TEXT   NOT NULL,
    window_start BIGINT NOT NULL,
    window_end   BIGINT NOT NULL,
    pages        BYTEA  NOT NULL,
    marks        BYTEA  NOT NULL
);
CREATE INDEX journal_by_window ON journal (feed, window_start);
CREATE TABLE history (
    feed   TEXT PRIMARY KEY,
    closed BIGINT NOT NULL,
    ranges BYTEA  NOT NULL
);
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
    frame        BYTEA   NOT NULL, message_key BYTEA, headers BYTEA,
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
CREATE TABLE sources (
    feed   TEXT   NOT NULL,
    source BIGINT NOT NULL,
    name   TEXT   NOT NULL,
    PRIMARY KEY (feed, source),
    UNIQUE (feed, name)
);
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
CREATE TABLE filtered (
    feed         TEXT   NOT NULL,
    run          BIGINT NOT NULL,
    window_start BIGINT NOT NULL,
    ranges       BYTEA  NOT NULL
);
CREATE INDEX filtered_by_window ON filtered (feed, run, window_start);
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
) WITHOUT ROWID;
INSERT INTO plumbline_schema (version_id, is_applied) VALUES (0, TRUE);
INSERT INTO plumbline_schema (version_id, is_applied) VALUES (1, TRUE);
INSERT INTO plumbline_schema (version_id, is_applied) VALUES (2, TRUE);
INSERT INTO asides VALUES ('orders', '0', '1772366400000', '0', '3', '0', 'malformed', 'no magic number', '1772366400000', '', '0', '0', '0', X'6A756E6B', NULL, NULL);
INSERT INTO asides VALUES ('orders', '0', '1772366402000', '0', '5', '0', 'late', '', '1772366402000', '7', '0', '3', '1772366402000', X'CAFEBEEF010023000000410000000700000000000000030000019CA94511D00000001A7B22726567696F6E223A226575222C22616D6F756E74223A337DEE11661A', NULL, NULL);
INSERT INTO asides VALUES ('orders', '2', '1772366400000', '0', '3', '0', 'malformed', 'no magic number', '1772366400000', '', '0', '0', '0', X'6A756E6B', NULL, NULL);
INSERT INTO asides VALUES ('orders', '0', '1772452800000', '0', '9', '0', 'malformed', 'no magic number', '1772452800000', '', '0', '0', '0', X'6A756E6B', NULL, NULL);
INSERT INTO asides VALUES ('orders', '0', '1772452802000', '0', '11', '0', 'late', '', '1772452802000', '7', '0', '13', '1772452802000', X'CAFEBEEF0100230000004100000007000000000000000D0000019CAE6B6DD00000001A7B22726567696F6E223A226575222C22616D6F756E74223A337D063F7D93', NULL, NULL);
INSERT INTO asides VALUES ('orders', '6', '1772452800000', '0', '9', '0', 'malformed', 'no magic number', '1772452800000', '', '0', '0', '0', X'6A756E6B', NULL, NULL);
INSERT INTO asides VALUES ('entities', '0', '1772366400000', '0', '4', '0', 'late', '', '1772366400000', 'north', '0', '5', '1772366400000', X'7B226E223A352C227473223A313737323336363430303030302C2276223A327D', X'61', X'020874696C6C0A6E6F727468');
INSERT INTO coverage VALUES ('orders', '0', '1772366400000', '1772366460000', X'060237000202');
INSERT INTO coverage VALUES ('orders', '2', '1772366400000', '1772366460000', X'060237000204');
INSERT INTO coverage VALUES ('orders', '2', '1772370000000', '1772370060000', X'060237000800');
INSERT INTO coverage VALUES ('orders', '0', '1772370000000', '1772370060000', X'060237000800');
INSERT INTO coverage VALUES ('orders', '0', '1772452800000', '1772452860000', X'060237001602');
INSERT INTO coverage VALUES ('orders', '6', '1772452800000', '1772452860000', X'060237001604');
INSERT INTO coverage VALUES ('orders', '6', '1772456400000', '1772456460000', X'060237001C00');
INSERT INTO coverage VALUES ('entities', '0', '1772366400000', '1772366460000', X'060A6E6F727468000202');
INSERT INTO differences VALUES ('orders', '2026-03-01', '4', '1772366400000', 'late', X'060237000600');
INSERT INTO differences VALUES ('orders', '2026-03-02', '8', '1772452800000', 'late', X'060237001A00');
INSERT INTO feeds VALUES ('orders', '1', '128', '0', '{"Topic":"orders","TopicID":"topic-1","Eras":[{"Until":1152921504606846976,"Timezone":"UTC","Window":60000000000,"Fingerprint":"sha256","Restarts":false,"GroupBy":["region"],"Measures":[{"Name":"revenue","Op":"sum","Field":"amount"},{"Name":"typical","Op":"mean","Field":"amount"}]}],"Holes":null,"Redo":null}', '{"Commit":128,"Closed":1772455795000,"Oldest":1772366400000,"Partitions":[{"Next":12,"End":13,"Watermark":1772456395000,"Newest":1772452802000}]}', '{"Accepted":6,"Duplicates":2,"Late":2,"DeadLetters":2}', '0', '9');
INSERT INTO feeds VALUES ('entities', '1', '2', '0', '{"Topic":"orders","TopicID":"topic-1","Eras":[{"Until":1152921504606846976,"Timezone":"UTC","Window":60000000000,"Fingerprint":"sha256","Restarts":false,"GroupBy":["region"],"Measures":[{"Name":"revenue","Op":"sum","Field":"amount"},{"Name":"typical","Op":"mean","Field":"amount"}],"Unframed":true,"Header":{"Source":"kafka.headers.till","Epoch":"","Seq":"n","ID":null,"Time":"ts"},"Where":"v != 0","Latest":{"Key":"kafka.key","Version":"v"}}],"Holes":null,"Redo":null}', '{"Commit":2,"Closed":1772369395000,"Oldest":1772366400000,"Partitions":[{"Next":5,"End":6,"Watermark":1772369995000,"Newest":1772366400000}]}', '{"Accepted":3,"Duplicates":0,"Late":1,"DeadLetters":0,"Filtered":1}', '0', '1');
INSERT INTO filtered VALUES ('entities', '0', '1772366400000', X'060A6E6F727468000600');
INSERT INTO formats VALUES ('orders', '0', '1772366400000', 'json', '', '4', '0');
INSERT INTO formats VALUES ('orders', '0', '1772370000000', 'json', '', '1', '0');
INSERT INTO formats VALUES ('orders', '0', '1772452800000', 'json', '', '4', '0');
INSERT INTO formats VALUES ('orders', '0', '1772456400000', 'json', '', '1', '0');
INSERT INTO formats VALUES ('entities', '0', '1772366400000', 'json', '', '4', '0');
INSERT INTO formats VALUES ('entities', '0', '1772370000000', 'json', '', '1', '0');
INSERT INTO history VALUES ('orders', '1772455795000', X'060237000202040400040E02');
INSERT INTO journal VALUES ('orders', '1772456400000', '1772456460000', X'02370000000000000000004000', X'91861CCB483F0000');
INSERT INTO journal VALUES ('entities', '1772370000000', '1772370060000', X'0A6E6F7274680000000000000000000010', X'F21020F7DBFB0000');
INSERT INTO reports VALUES ('orders', '2026-03-01', '1772409600000', '4', 'explained', '{"Day":{"Date":"2026-03-01","Start":1772323200000,"End":1772409600000},"Unchecked":"","Run":{"ID":2,"Day":{"Date":"2026-03-01","Start":1772323200000,"End":1772409600000},"Definition":{"Timezone":"UTC","Window":60000000000,"Fingerprint":"sha256","Restarts":false,"GroupBy":["region"],"Measures":[{"Name":"revenue","Op":"sum","Field":"amount"},{"Name":"typical","Op":"mean","Field":"amount"}]},"Checks":{"MaxFrame":1048576,"MaxFuture":300000000000,"MinTime":946684800000},"TopicID":"topic-1","Read":[{"From":0,"To":6}],"Counts":{"Accepted":4,"Duplicates":1,"Late":0,"DeadLetters":1}},"StreamCount":0,"StreamAsides":{"late":1,"malformed":1},"BatchAsides":{"malformed":1},"Losses":null,"Stream":{"Count":3,"Checksum":11588675520785996542,"Measures":[{"name":"revenue","op":"sum","n":3,"value":"4.3"},{"name":"typical","op":"mean","n":3,"value":"4.3"}]},"Batch":{"Count":4,"Checksum":7444381687453528655,"Measures":[{"name":"revenue","op":"sum","n":4,"value":"7.3"},{"name":"typical","op":"mean","n":4,"value":"7.3"}]},"Causes":{"late":{"Records":1,"Gained":{"Count":1,"Checksum":14302450240377083729,"Measures":[{"name":"revenue","op":"sum","n":1,"value":"3"},{"name":"typical","op":"mean","n":1,"value":"3"}]},"Lost":{"Count":0,"Checksum":0,"Measures":null}}},"NullGroups":{},"Worst":[{"Start":1772366400000,"StreamCount":2,"BatchCount":3,"Records":1,"Causes":["late"]}],"Samples":[{"Cause":"late","Source":"7","Epoch":0,"Seq":3,"Time":1772366402000,"Reason":"late","Arrived":1772366402000,"Position":{"Partition":0,"Offset":5,"Index":0}}],"Status":"explained","Notes":null,"Checked":1772409600000}');
INSERT INTO reports VALUES ('orders', '2026-03-02', '1772496000000', '8', 'explained', '{"Day":{"Date":"2026-03-02","Start":1772409600000,"End":1772496000000},"Unchecked":"","Run":{"ID":6,"Day":{"Date":"2026-03-02","Start":1772409600000,"End":1772496000000},"Definition":{"Timezone":"UTC","Window":60000000000,"Fingerprint":"sha256","Restarts":false,"GroupBy":["region"],"Measures":[{"Name":"revenue","Op":"sum","Field":"amount"},{"Name":"typical","Op":"mean","Field":"amount"}]},"Checks":{"MaxFrame":1048576,"MaxFuture":300000000000,"MinTime":946684800000},"TopicID":"topic-1","Read":[{"From":0,"To":12}],"Counts":{"Accepted":4,"Duplicates":1,"Late":0,"DeadLetters":1}},"StreamCount":0,"StreamAsides":{"late":1,"malformed":1},"BatchAsides":{"malformed":1},"Losses":null,"Stream":{"Count":3,"Checksum":2292434232690550859,"Measures":[{"name":"revenue","op":"sum","n":3,"value":"4.3"},{"name":"typical","op":"mean","n":3,"value":"4.3"}]},"Batch":{"Count":4,"Checksum":12826156948212243362,"Measures":[{"name":"revenue","op":"sum","n":4,"value":"7.3"},{"name":"typical","op":"mean","n":4,"value":"7.3"}]},"Causes":{"late":{"Records":1,"Gained":{"Count":1,"Checksum":10533722715521692503,"Measures":[{"name":"revenue","op":"sum","n":1,"value":"3"},{"name":"typical","op":"mean","n":1,"value":"3"}]},"Lost":{"Count":0,"Checksum":0,"Measures":null}}},"NullGroups":{},"Worst":[{"Start":1772452800000,"StreamCount":2,"BatchCount":3,"Records":1,"Causes":["late"]}],"Samples":[{"Cause":"late","Source":"7","Epoch":0,"Seq":13,"Time":1772452802000,"Reason":"late","Arrived":1772452802000,"Position":{"Partition":0,"Offset":11,"Index":0}}],"Status":"explained","Notes":null,"Checked":1772496000000}');
INSERT INTO runs VALUES ('orders', '2', '1772323200000', '1772409600000', 'published', '{"ID":2,"Day":{"Date":"2026-03-01","Start":1772323200000,"End":1772409600000},"Definition":{"Timezone":"UTC","Window":60000000000,"Fingerprint":"sha256","Restarts":false,"GroupBy":["region"],"Measures":[{"Name":"revenue","Op":"sum","Field":"amount"},{"Name":"typical","Op":"mean","Field":"amount"}]},"Checks":{"MaxFrame":1048576,"MaxFuture":300000000000,"MinTime":946684800000},"TopicID":"topic-1","Read":[{"From":0,"To":6}],"Counts":{"Accepted":4,"Duplicates":1,"Late":0,"DeadLetters":1}}');
INSERT INTO runs VALUES ('orders', '6', '1772409600000', '1772496000000', 'published', '{"ID":6,"Day":{"Date":"2026-03-02","Start":1772409600000,"End":1772496000000},"Definition":{"Timezone":"UTC","Window":60000000000,"Fingerprint":"sha256","Restarts":false,"GroupBy":["region"],"Measures":[{"Name":"revenue","Op":"sum","Field":"amount"},{"Name":"typical","Op":"mean","Field":"amount"}]},"Checks":{"MaxFrame":1048576,"MaxFuture":300000000000,"MinTime":946684800000},"TopicID":"topic-1","Read":[{"From":0,"To":12}],"Counts":{"Accepted":4,"Duplicates":1,"Late":0,"DeadLetters":1}}');
INSERT INTO sources VALUES ('orders', '4094113646', 'till');
INSERT INTO spans VALUES ('orders', '0', '1772366400000', 'topic-1', '0', '0', '5');
INSERT INTO spans VALUES ('orders', '0', '1772370000000', 'topic-1', '0', '4', '4');
INSERT INTO spans VALUES ('orders', '2', '1772366400000', 'topic-1', '0', '0', '5');
INSERT INTO spans VALUES ('orders', '2', '1772370000000', 'topic-1', '0', '4', '4');
INSERT INTO spans VALUES ('orders', '0', '1772452800000', 'topic-1', '0', '6', '11');
INSERT INTO spans VALUES ('orders', '0', '1772456400000', 'topic-1', '0', '10', '10');
INSERT INTO spans VALUES ('orders', '6', '1772452800000', 'topic-1', '0', '6', '11');
INSERT INTO spans VALUES ('orders', '6', '1772456400000', 'topic-1', '0', '10', '10');
INSERT INTO spans VALUES ('entities', '0', '1772366400000', 'topic-1', '0', '0', '4');
INSERT INTO spans VALUES ('entities', '0', '1772370000000', 'topic-1', '0', '3', '3');
INSERT INTO versions VALUES ('entities', '0', '1772323200000', '513166879', X'61', X'01000132008000019CA9450A00F024CAC2292E0CD0', X'32', '1772366400000', '0', '4', '0', '2185606461007209564', X'7B226E223A352C227473223A313737323336363430303030302C2276223A327D');
INSERT INTO versions VALUES ('entities', '0', '1772323200000', '1155040319', X'62', X'0100023130008000019CA9450A007DFD8B0A6795E4CB', X'3130', '1772366400000', '0', '0', '0', '-1020396466596186013', X'7B226E223A312C227473223A313737323336363430303030302C2276223A31307D');
INSERT INTO windows VALUES ('orders', '0', '1772366400000', '1772366460000', '0', '{"region":"eu"}', '2', '5211861884895161068', '[{"name":"revenue","op":"sum","n":2,"value":"0.3"},{"name":"typical","op":"mean","n":2,"value":"0.3"}]', '-1228469702204793355');
INSERT INTO windows VALUES ('orders', '2', '1772366400000', '1772366460000', '0', '{"region":"eu"}', '3', '1067568051562693181', '[{"name":"revenue","op":"sum","n":3,"value":"3.3"},{"name":"typical","op":"mean","n":3,"value":"3.3"}]', '6610400160260685565');
INSERT INTO windows VALUES ('orders', '2', '1772370000000', '1772370060000', '0', '{"region":"us"}', '1', '6376813635890835474', '[{"name":"revenue","op":"sum","n":1,"value":"4"},{"name":"typical","op":"mean","n":1,"value":"4"}]', '6518835378050404883');
INSERT INTO windows VALUES ('orders', '0', '1772370000000', '1772370060000', '0', '{"region":"us"}', '1', '6376813635890835474', '[{"name":"revenue","op":"sum","n":1,"value":"4"},{"name":"typical","op":"mean","n":1,"value":"4"}]', '6518835378050404883');
INSERT INTO windows VALUES ('orders', '0', '1772456400000', '1772456460000', '1000', '{"region":"us"}', '1', '15884586318813989963', '[{"name":"revenue","op":"sum","n":1,"value":"4"},{"name":"typical","op":"mean","n":1,"value":"4"}]', '-7493296739954640839');
INSERT INTO windows VALUES ('orders', '0', '1772452800000', '1772452860000', '0', '{"region":"eu"}', '2', '4854591987586112512', '[{"name":"revenue","op":"sum","n":2,"value":"0.3"},{"name":"typical","op":"mean","n":2,"value":"0.3"}]', '4886180608843258971');
INSERT INTO windows VALUES ('orders', '6', '1772452800000', '1772452860000', '0', '{"region":"eu"}', '3', '15388314703107805015', '[{"name":"revenue","op":"sum","n":3,"value":"3.3"},{"name":"typical","op":"mean","n":3,"value":"3.3"}]', '2026261042422234552');
INSERT INTO windows VALUES ('orders', '6', '1772456400000', '1772456460000', '0', '{"region":"us"}', '1', '15884586318813989963', '[{"name":"revenue","op":"sum","n":1,"value":"4"},{"name":"typical","op":"mean","n":1,"value":"4"}]', '-7493296739954640839');
INSERT INTO windows VALUES ('entities', '0', '1772370000000', '1772370060000', '1000', '{"region":null}', '1', '8212665601514314900', '[{"name":"revenue","op":"sum","n":0,"value":null},{"name":"typical","op":"mean","n":0,"value":null}]', '-7699149910797546672');
INSERT INTO windows VALUES ('entities', '0', '1772366400000', '1772366460000', '0', '{"region":null}', '2', '7643692057316037083', '[{"name":"revenue","op":"sum","n":0,"value":null},{"name":"typical","op":"mean","n":0,"value":null}]', '-7480692396907140341');
