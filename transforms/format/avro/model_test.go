package avro

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/avro"
)

// A designer writes random schemas. Two with one seed write the same schema,
// but for the changes that each draws for itself.
type designer struct {
	*rand.Rand
	changes *rand.Rand // nil for none
	names   int
}

func (d *designer) changed() bool { return d.changes != nil && d.changes.IntN(8) == 0 }

func (d *designer) name() int { d.names++; return d.names }

// typ returns a type that is no union, and a default for it.
func (d *designer) typ(depth int) (typ, fallback string) {
	logical := func(typ string, names ...string) string {
		return fmt.Sprintf(`{"type":%q,"logicalType":%q}`, typ, names[d.IntN(len(names))])
	}
	switch d.IntN(10 + 4*min(depth, 1)) {
	case 0:
		return `"boolean"`, "true"
	case 1, 2:
		i := d.IntN(4)
		if d.changed() {
			i = d.changes.IntN(4)
		}
		return []string{`"int"`, `"long"`, `"float"`, `"double"`}[i], "7"
	case 3:
		if (d.IntN(2) == 0) != d.changed() {
			return `"bytes"`, `"ÿ"`
		}
		return `"string"`, `"ÿ"`
	case 4:
		return logical("long", "timestamp-millis", "timestamp-micros", "timestamp-nanos", "local-timestamp-micros"), "5"
	case 5:
		return fmt.Sprintf(`{"type":"bytes","logicalType":"decimal","precision":40,"scale":%d}`, d.IntN(30)), `"\u0001"`
	case 6:
		return fmt.Sprintf(`{"type":"fixed","name":"F%d","size":16%s}`, d.name(),
			[]string{"", `,"logicalType":"uuid"`, `,"logicalType":"decimal","precision":38,"scale":3`}[d.IntN(3)]), `"0123456789abcdef"`
	case 7:
		symbols := `["A","B","C"]`
		if d.changed() {
			symbols = []string{`["C","A"]`, `["C","A"],"default":"A"`}[d.changes.IntN(2)]
		}
		return fmt.Sprintf(`{"type":"enum","name":"E%d","symbols":%s}`, d.name(), symbols), `"C"`
	case 8:
		return logical("int", "date"), "1"
	case 9:
		return `"null"`, "null"
	case 10:
		items, _ := d.maybeUnion(depth - 1)
		return `{"type":"array","items":` + items + "}", "[]"
	case 11:
		values, fallback := d.maybeUnion(depth - 1)
		if fallback != "" {
			fallback = `{"k":` + fallback + "}"
		}
		return `{"type":"map","values":` + values + "}", fallback
	}
	return d.record(depth - 1), ""
}

func (d *designer) maybeUnion(depth int) (typ, fallback string) {
	typ, fallback = d.typ(depth)
	if (d.IntN(3) == 0) == d.changed() || typ == `"null"` {
		return typ, fallback
	}
	if typ != `"boolean"` && d.changed() {
		return `["null","boolean",` + typ + "]", "null"
	}
	return `["null",` + typ + "]", "null"
}

func (d *designer) record(depth int) string {
	name := d.name()
	var fields []string
	for i := range 1 + d.IntN(5) {
		typ, fallback := d.maybeUnion(depth)
		if d.IntN(12) == 0 {
			typ, fallback = fmt.Sprintf(`["null","R%d"]`, name), "null"
		}
		field := fmt.Sprintf(`"name":"f%d"`, i)
		if d.changed() {
			field = fmt.Sprintf([]string{`"name":"new%d"`, `"name":"g%d","aliases":["f%[1]d"]`}[d.changes.IntN(2)], i)
		}
		if fallback != "" {
			field += `,"default":` + fallback
		}
		fields = append(fields, fmt.Sprintf(`{%s,"type":%s}`, field, typ))
		if d.changed() {
			fields[0], fields[i] = fields[i], fields[0]
		}
	}
	return fmt.Sprintf(`{"type":"record","name":"R%d","fields":[%s]}`, name, strings.Join(fields, ","))
}

func design(seed uint64, changes *rand.Rand) string {
	return (&designer{Rand: rand.New(rand.NewPCG(seed, 0)), changes: changes}).record(3)
}

// appendRandom appends a value of type n, and fewer choices as the record grows.
func appendRandom(dst []byte, n *node, r *rand.Rand) []byte {
	noise := func(size int) []byte {
		b := make([]byte, size)
		for i := range b {
			b[i] = byte(r.Uint32())
		}
		return b
	}
	text := func() string {
		return strings.Repeat("x", r.IntN(12)) + []string{"", `"`, `\`, "\n", "é😀"}[r.IntN(5)] + "12345678"
	}
	switch n.kind {
	case boolean:
		return append(dst, byte(r.IntN(2)))
	case int32Kind, int64Kind:
		i := int64(r.Uint64()) >> r.IntN(64)
		switch {
		case n.meaning == date:
			i %= 700_000
		case n.unit != 0:
			i = (1e18 + r.Int64N(1e18)) / int64(n.unit)
		case n.kind == int32Kind:
			i = int64(int32(i))
		}
		return binary.AppendVarint(dst, i)
	case float32Kind:
		return append(dst, noise(4)...)
	case float64Kind:
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(r.NormFloat64()*math.Pow10(r.IntN(60)-30)))
	case bytesKind, stringKind:
		if n.meaning == scaled {
			return appendSized(dst, noise(1+r.IntN(15)))
		}
		return appendSized(dst, text())
	case fixed:
		sign := bytes.Repeat([]byte{byte(-r.IntN(2))}, 1+r.IntN(15))
		return append(append(dst, sign...), noise(16-len(sign))...)
	case enum:
		return binary.AppendVarint(dst, r.Int64N(int64(len(n.Symbols))))
	case union:
		i := r.IntN(len(n.branches))
		if len(dst) > 100 {
			i = 0
		}
		return appendRandom(binary.AppendVarint(dst, int64(i)), n.branches[i], r)
	case array, mapKind:
		for i := range r.IntN(3) { // a block for each item, with or without its size
			var item []byte
			if n.kind == mapKind {
				item = appendSized(item, text()+strconv.Itoa(i))
			}
			if item = appendRandom(item, n.items, r); r.IntN(2) == 0 {
				dst = appendSized(append(dst, 1), item)
			} else {
				dst = append(append(dst, 2), item...)
			}
		}
		return append(dst, 0)
	}
	for _, f := range n.fields {
		dst = appendRandom(dst, f.node, r)
	}
	return dst
}

// agree reports whether our JSON spells the value that the library decoded.
func agree(theirs, ours any) bool {
	text := fmt.Sprint(ours)
	switch v := theirs.(type) {
	case map[string]any:
		object, ok := ours.(map[string]any)
		for key := range object {
			item, found := v[key]
			ok = ok && found && agree(item, object[key])
		}
		return ok && len(object) == len(v)
	case []any:
		items, ok := ours.([]any)
		return ok && slices.EqualFunc(v, items, agree)
	case []byte:
		return ours == base64.StdEncoding.EncodeToString(v)
	case [16]byte:
		return ours == fmt.Sprintf("%x-%x-%x-%x-%x", v[:4], v[4:6], v[6:8], v[8:10], v[10:])
	case time.Time:
		full := v.Format(time.RFC3339Nano)
		return ours == full || text+"Z" == full || text+"T00:00:00Z" == full
	case *big.Rat:
		exact, ok := new(big.Rat).SetString(text)
		return ok && exact.Cmp(v) == 0
	case float32:
		return agree(float64(v), ours)
	case float64: // which may have been a float before it was promoted
		wide, _ := strconv.ParseFloat(text, 64)
		narrow, err := strconv.ParseFloat(text, 32)
		return wide == v || err == nil && narrow == v || math.IsNaN(v) && text == "NaN"
	case int32, int64:
		return ours == json.Number(fmt.Sprint(v))
	}
	return theirs == ours
}

func requireAgreement(t *testing.T, library *avro.Schema, record, text []byte) {
	t.Helper()
	var theirs, ours any
	rest, err := library.Decode(record, &theirs)
	require.NoError(t, err)
	require.Empty(t, rest)
	d := json.NewDecoder(bytes.NewReader(text))
	d.UseNumber()
	require.NoError(t, d.Decode(&ours), "%s", text)
	require.True(t, agree(theirs, ours), "%s\n%v\n%s", library, theirs, text)
}

func TestRandomRecordsAreReadAndWrittenAsTheLibraryReadsThem(t *testing.T) {
	for seed := range uint64(400) {
		s, r := schemaOf(t, design(seed, nil)), rand.New(rand.NewPCG(seed, 1))
		reader, writer := NewReader(s, nil), NewWriter(s, nil)
		for range 5 {
			record := appendRandom(nil, s.root, r)
			text, err := reader.Append(nil, record)
			require.NoError(t, err, s)
			requireAgreement(t, s.parsed, record, text)
			again, err := writer.Append(nil, text)
			require.NoError(t, err, s)
			requireAgreement(t, s.parsed, again, text)
		}
	}
}

func TestRandomVersionsResolveAsTheLibraryResolvesThem(t *testing.T) {
	compatible := 0
	for seed := range uint64(800) {
		r := rand.New(rand.NewPCG(seed, 1))
		writer, reader := schemaOf(t, design(seed, nil)), schemaOf(t, design(seed, r))
		resolved, err := avro.Resolve(writer.parsed, reader.parsed)
		breaks := Breaks(reader, writer)
		require.Equal(t, err == nil, len(breaks) == 0, "%s\n%s\n%v\n%v", writer, reader, err, breaks)
		if err != nil {
			continue
		}
		compatible++
		for range 5 {
			record := appendRandom(nil, writer.root, r)
			text, err := NewReader(writer, reader).Append(nil, record)
			require.NoError(t, err)
			requireAgreement(t, resolved, record, text)
		}
	}
	require.InDelta(t, 400, compatible, 300, "both verdicts must be common")
}
