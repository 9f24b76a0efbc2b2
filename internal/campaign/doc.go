// Package campaign holds one test, which crashes the plumbline command and its servers under load, and then holds
// every result against the oracle's. It runs on Linux.
//
// With only Go it does a few kills, on a fake broker and SQLite. With Java, Maven and PostgreSQL installed,
//
//	PLUMBLINE_TEST_CAMPAIGN=200 go test -v -timeout 1h ./internal/campaign
//
// does that many on servers of its own, and on both stores. PLUMBLINE_TEST_SEED picks other traffic, faults and delays.
package campaign
