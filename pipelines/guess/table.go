package guess

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
)

// What is beyond these is left out of the table.
const (
	maxColumns = 200
	maxName    = 100
	maxDepth   = 5
)

// table is the sample's records by field.
type table struct {
	records []record
	columns []*Column
	byName  map[string]*Column
}

// Column is a field, with its text in each record that has it.
type Column struct {
	Name string
	// words is the name in lower case, with an underscore between its words.
	words  string
	values []string // by record; "" is missing
	// distinct is in the order of first sight.
	distinct         []string
	present, numbers int
	// list is set if it ever holds more than a single value.
	list bool
	// taken is set once it has a role.
	taken bool
}

func newTable(records []record) *table {
	t := &table{records: records, byName: map[string]*Column{}}
	for i, r := range records {
		if r.stamp != nil {
			t.put(i, "timestamp", string(r.stamp))
		}
		if r.json != nil {
			t.object(i, "", r.json, 1)
		}
	}
	for i, r := range records {
		t.put(i, feed.KeyField, string(r.Key))
		for name, value := range r.Headers.All() {
			t.put(i, feed.HeaderPrefix+strings.ToLower(string(name)), string(value))
		}
	}
	for _, c := range t.columns {
		c.count()
	}
	return t
}

func (t *table) object(record int, prefix string, json []byte, depth int) {
	_ = jx.DecodeBytes(json).Obj(func(d *jx.Decoder, key string) error { // it is valid
		name, kind := prefix+key, d.Next()
		raw, err := d.Raw()
		switch {
		case key == "" || !feed.InPayload(name) || kind == jx.Null:
		case kind == jx.Object && depth < maxDepth:
			t.object(record, name+".", raw, depth+1)
		case kind == jx.String:
			text, _ := jx.DecodeBytes(raw).Str()
			t.put(record, name, text)
		default:
			c := t.put(record, name, raw.String())
			c.list = c.list || kind == jx.Array || kind == jx.Object
		}
		return err
	})
}

var wordBreak = regexp.MustCompile(`([a-z0-9])([A-Z])|[^A-Za-z0-9]+`)

// put returns the column, which is a spare one if the field is left out.
func (t *table) put(record int, name, value string) *Column {
	c := t.byName[name]
	if c == nil {
		if value == "" || len(t.columns) == maxColumns || len(name) > maxName || !utf8.ValidString(name) {
			return &Column{}
		}
		words := wordBreak.ReplaceAllString(strings.TrimPrefix(name, feed.HeaderPrefix), "${1}_$2")
		c = &Column{Name: name, words: strings.Trim(strings.ToLower(words), "_"), values: make([]string, len(t.records))}
		t.byName[name], t.columns = c, append(t.columns, c)
	}
	c.values[record] = value
	return c
}

func (c *Column) count() {
	seen := map[string]bool{"": true}
	for _, v := range c.values {
		if v != "" {
			c.present++
		}
		if _, err := decimal.Parse([]byte(v)); err == nil {
			c.numbers++
		}
		if !seen[v] {
			seen[v], c.distinct = true, append(c.distinct, v)
		}
	}
}

func (c *Column) everywhere() bool { return c.present == len(c.values) }

// free lists the columns that have no role yet, hold single values, and pass a test.
func (t *table) free(test func(*Column) bool) []*Column {
	return slices.DeleteFunc(slices.Clone(t.columns), func(c *Column) bool { return c.taken || c.list || c.present == 0 || !test(c) })
}

// Summary says how often the field was seen, and gives examples. It is one line.
func (c *Column) Summary() string {
	var examples []string
	for _, v := range c.distinct[:min(len(c.distinct), 3)] {
		example := fmt.Sprintf("%.40q", v)
		if c.numbers == c.present && len(v) <= 40 {
			example = v
		}
		examples = append(examples, example)
	}
	return fmt.Sprintf("in %d, %d distinct: %s", c.present, len(c.distinct), strings.Join(examples, ", "))
}
