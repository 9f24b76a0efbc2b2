package files

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/topic"
)

// into returns the options of a feed whose fields are device, n and ts.
func into(change func(*Options)) Options {
	o := Options{Source: "device", Seq: "n", Time: "ts", Fields: []string{"device", "n", "ts", "user.country"}}
	o.Into.Source, o.Into.Seq, o.Into.Time = "device", "n", "ts"
	if change != nil {
		change(&o)
	}
	return o
}

func TestPayloadSaysAloneWhatTheFileMeant(t *testing.T) {
	for name, c := range map[string]struct {
		content, want string
		change        func(*Options)
	}{
		"a row that needs nothing keeps its bytes": {
			content: `{"\u0064evice":"a","n":"1","ts":"2026-03-28 10:00","x":1.0}`, want: `{"\u0064evice":"a","n":"1","ts":"2026-03-28 10:00","x":1.0}`,
		},
		"the order that a later row proves": {
			content: "device,n,ts\na,12.0,01/02/2026\na,13,28/02/2026", want: `{"device":"a","n":12,"ts":"2026-02-01T00:00:00Z"}`,
		},
		"keys in another case": {
			content: `{"Device":"a","N":1,"TS":1774692000,"User":{"COUNTRY":"ch","Age":3}}`, want: `{"device":"a","n":1,"ts":1774692000,"user":{"country":"ch","Age":3}}`,
		},
		"an exact key beside its twin": {
			content: `{"device":"a","DEVICE":"b","n":1,"ts":1}`, want: `{"device":"a","DEVICE":"b","n":1,"ts":1}`,
		},
		"fields that differ only in case": {
			content: `{"device":"a","n":1,"ts":1,"ID":2}`, want: `{"device":"a","n":1,"ts":1,"ID":2}`,
			change: func(o *Options) { o.Fields = []string{"ID", "id"} },
		},
		"another column": {
			content: "till,n,ts\na,1,1", want: `{"n":1,"ts":1,"device":"a"}`, change: func(o *Options) { o.Source = "Till" },
		},
		"columns that swap": {
			content: "device,n,ts\n1,a,1", want: `{"device":"a","n":1,"ts":1}`, change: func(o *Options) { o.Source, o.Seq = "n", "device" },
		},
		"a nested field": {
			content: `{"device":"a","meta":{"n":2.0},"ts":1}`, want: `{"device":"a","meta":{"n":2},"ts":1}`,
			change: func(o *Options) { o.Seq, o.Into.Seq = "meta.n", "meta.n" },
		},
		"for a timestamp": {
			content: "device,n,ts\na,1,1774692000.5", want: `{"device":"a","n":1,"ts":"2026-03-28T10:00:00.5Z"}`, change: func(o *Options) { o.Times = RFC3339 },
		},
		"for a long": {
			content: "device,n,ts\na,1,28.03.2026 10:00", want: `{"device":"a","n":1,"ts":1774692000000}`, change: func(o *Options) { o.Times = Unix },
		},
	} {
		rows, err := collect(inMemory(t, c.content), into(c.change))
		require.NoError(t, err, name)
		assert.Equal(t, c.want, string(rows[0].Payload), name)
	}
}

func TestKafkaColumnsLeaveThePayload(t *testing.T) {
	rows, err := collect(inMemory(t, "device,kafka.headers.n,ts,kafka.headers.unset\na,7.0,1,\n"), into(func(o *Options) {
		o.Into.Source, o.Seq, o.Into.Seq = "kafka.key", "kafka.headers.n", "kafka.headers.n"
	}))
	require.NoError(t, err)
	assert.Equal(t, `{"device":"a","ts":1}`, string(rows[0].Payload)) //nolint:testifylint // the bytes are fingerprinted
	assert.Equal(t, "a", string(rows[0].Key))
	assert.Equal(t, topic.Headers(nil).With("n", []byte("7")), rows[0].Headers)
}

func TestRowWithoutItsIDIsAnError(t *testing.T) {
	o := Options{Required: []string{"shop", "id"}, Keys: []string{"shop", "id"}}
	rows, err := collect(inMemory(t, "shop,id\na,1\na,\n"), o)
	require.EqualError(t, err, `line 3: column "id": the value is empty`)
	assert.Equal(t, "a|1", string(rows[0].Key))
}
