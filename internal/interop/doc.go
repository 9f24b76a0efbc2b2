// Package interop holds the tests that run the plumbline command on payloads of every format.
//
// One has Confluent's Python client write the messages. It needs Python 3.10 or later, and runs when
// PLUMBLINE_TEST_KAFKA names a broker. The others need only Go.
package interop
