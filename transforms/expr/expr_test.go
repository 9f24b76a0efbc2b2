package expr

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/topic"
)

const order = `{"price": 19.99, "qty": 3, "text": "12.30", "type": "sale", "size": 2, "coupon": null, "paid": true,
	"Total Amount": 5, "S.Price": 4, "S": {"Tax": 1, "a.b": {"c": 7}}, "twice": 1, "twice": 2, "esc\u0061ped": "\u0031",
	"big": 18446744073709551615, "huge": 1e999, "one": "1", "exponent": "e9", "nine": "9", "at": "2024-03-01T10:00:00Z",
	"items": [{"price": 0.1, "qty": 3}, {"price": "0.2", "qty": 1, "note": "gift"}], "tags": ["a", "b"]}`

func recordOf(json string) *Record {
	var r Record
	r.Reset([]byte(json), &topic.Message{Key: []byte("k-1"), Headers: topic.Headers{}.With("X-Weight", []byte("2.5"))})
	return &r
}

func check(t *testing.T, text, json string) (bool, error) {
	t.Helper()
	c, err := NewCondition(text)
	require.NoError(t, err, text)
	return c.Check(recordOf(json))
}

func TestConditionsThatHold(t *testing.T) {
	for _, text := range []string{
		`0.1 + 0.2 == 0.3`, `7 / 2 == 3.5`, `1 == 1.0 && 1u == 1`, `0.10000000000000000001 > 0.1`, `-0.5 < -.4 && - 1.5e1 == -15`,
		`"größe" != "" && 2.5 * 2 == 5`, "true &&\n 0.25 * 4 == 1", `0x10 == 16`, `big - 1 == 18446744073709551614u`,
		`record.price * qty == 59.97`, `record["Total Amount"] == 5`, `type == "sale" && size == 2`, `size(tags) * 1.5 == size + 1`,
		`S.Price + S.Tax + S.a.b.c == 12`, `record["S.Tax"] == record["S"]["Tax"]`, `twice == 2`, `escaped == 1`,
		`text == 12.3 && 12.3 == text && text > 12`, `text != "12.3"`, `nine < text`, `nine + one == 10`, `type + "!" == "sale!"`,
		`qty in [1, 3.0]`, `text in [12.3]`, `"a" in tags`, `"price" in record`, `qty in {3: "x"}`, `{"sale": 2}[type] == 2`,
		`[1, [2.0]] == [1.0, [2]]`, `items[0] == {"qty": 3, "price": 0.10}`, `items[0] != items[1]`, `tags + ["c"] == ["a", "b", "c"]`,
		`coupon == null && nothing == null && nothing.at.all == null && items[5].price == null`, `nothing != "ping"`,
		`has(record.price) && has(price) && !has(record.coupon) && !has(record["no such"])`, `!has(nothing) || nothing > 0`,
		`nothing > 0 || paid`, `!(nothing > 0 && !paid)`, `paid`, `type != 5`,
		`items.all(i, i.price > 0)`, `items.exists(i, i.note.startsWith("g"))`, `items.exists_one(i, has(i.note))`,
		`items.map(i, i.price * i.qty).sum() == 0.5`, `items.filter(price, price.qty > 1).size() == 1`, `S.exists(k, k == "Tax")`,
		`items.map(i, i.qty < qty, i.qty) == [1]`, `tags.all(x, tags.exists(y, x == y))`,
		`int(price) == 19 && int(-price) == -19 && int(text) == 12 && double(qty) / 2 == 1.5`, `string(price * 100) == "1999"`,
		`round(price) == 20 && round(-2.5) == -3 && round(1.005, 2) == 1.01 && abs(-price) == price`, `7.5 % 2 == 1.5`,
		`type.upperAscii().substring(1, qty) == "AL"`, `type.indexOf("l") / 4 == 0.5`, `kafka.key.split("-")[1] * 2 == 2`,
		`tags.join("+") == "a+b"`, `type.matches("^s.*e$")`, `strings.quote(type) == '"sale"'`, `type.replace("s", "m") < "n"`,
		`kafka.key == "k-1" && kafka.headers["x-weight"] > 2 && "X-Weight" in kafka.headers && kafka.headers.none == null`,
		`timestamp(at) + duration("1h") > timestamp("2024-03-01T10:30:00Z")`, `timestamp(at).getHours() * 0.1 == 1`,
		`int(timestamp(at)) == 1709287200 && timestamp(1709287200) == timestamp(at)`, `bool("true") && paid > false`,
	} {
		ok, err := check(t, text, order)
		require.NoError(t, err, text)
		assert.True(t, ok, text)
		ok, _ = check(t, "!("+text+")", order)
		assert.False(t, ok, text)
	}
}

func TestUndecidedConditionNamesTheField(t *testing.T) {
	for text, want := range map[string]string{
		`record.amount > 0`:            "amount is missing or null",
		`coupon.startsWith("x")`:       "coupon is missing or null",
		`price < limit`:                "limit is missing or null",
		`active`:                       "active is missing or null",
		`"a" in none`:                  "none is missing or null",
		`items.all(i, i.note > "a")`:   "in items[0]: i.note is missing or null",
		`type > 0`:                     `type is "sale": not a number`,
		`price > type`:                 `type is "sale": not a number`,
		`amount > 0 && type > 0`:       `type is "sale": not a number`,
		`qty`:                          "qty is 3: not true or false",
		`tags < type`:                  `tags is a list of 2, type is "sale": < cannot take that`,
		`size(qty) > 0`:                "qty is 3: size cannot take that",
		`price / (qty - 3) > 0`:        "qty - 3 is 0: division by zero",
		`type.charAt(price) == "s"`:    "price is 19.99: not a whole number of 64 bits",
		`type.substring(9) == "s"`:     `type is "sale": substring fails with "index out of range: 9"`,
		`huge > 0`:                     `huge is "1e999": a number of over 400 characters, or with an exponent beyond ±400`,
		`qty.all(x, x > 0)`:            "qty is 3: not a list",
		`kafka.headers["retries"] < 3`: "kafka.headers.retries is missing or null",
	} {
		ok, err := check(t, text, order)
		require.EqualError(t, err, want, text)
		assert.False(t, ok, text)
		assert.Equal(t, strings.HasSuffix(want, "missing or null"), errors.Is(err, ErrMissing), text)
	}
}

func TestBadConditionFailsAtTheStart(t *testing.T) {
	for text, want := range map[string]string{
		`amount >`:               "column 9: the expression ends too soon",
		"a &&\n b = 1":           "line 2, column 4: ",
		`sqrt(x) > 1`:            "column 5: there is no function sqrt",
		`amount + 1`:             "amount + 1 is never true or false",
		`amount * "abc" > 1`:     `column 8: * cannot take (amount, "abc")`,
		`amount && 3`:            "column 8: && cannot take (amount, 3)",
		`name.startsWith(1)`:     "startsWith cannot take (name, 1)",
		`name.matches("(")`:      "missing closing )",
		`name.matches(other)`:    "must be a literal",
		`age < duration("soon")`: "duration fails with",
		`items.all(i.x > 0)`:     "all takes a name and an expression",
		`items.all(i, i * 2)`:    "i * 2 is never true or false",
		`Order{a: 1} == x`:       "cannot build a message",
		``:                       "ends too soon",

		strings.Repeat("(", 5000) + "a": "recursion",
	} {
		_, err := NewCondition(text)
		require.ErrorContains(t, err, want, text)
		assert.NotContains(t, err.Error(), "\n")
	}
}

func TestShowAndFields(t *testing.T) {
	c, err := NewCondition(`record.price < 0 || price > S.Tax || items.exists(i, i.qty > none) || kafka.key == type`)
	require.NoError(t, err)
	assert.Equal(t, []string{"price", "S.Tax", "items", "none", "type"}, c.Fields())
	assert.Equal(t, `price is 19.99, S.Tax is 1, items is a list of 2, none is missing or null, kafka.key is "k-1", type is "sale"`, c.Show(recordOf(order)))
}

func TestRecordKeepsNothingOfTheLast(t *testing.T) {
	c, err := NewCondition(`has(price) || has(kafka.key)`)
	require.NoError(t, err)
	r := recordOf(order)
	for _, want := range []bool{true, false} {
		ok, err := c.Check(r)
		require.NoError(t, err)
		assert.Equal(t, want, ok)
		r.Reset(nil, nil)
	}
}

func TestNumbers(t *testing.T) {
	for text, want := range map[string]string{
		`price * qty`: "59.97", `record.text`: "12.3", `2 / qty`: "0.666666666666666667", `-2 / qty`: "-0.666666666666666667",
		`nine + one`: "10", `type == "refund" ? -price : price`: "19.99", `paid ? null : 1`: "", `price * coupon`: "", `none + 1`: "",
		`none > 0 ? 1 : 2`: "", `price - (has(coupon) ? coupon : 0)`: "19.99", `kafka.headers["x-weight"] * 2`: "5",
		`one + exponent`: `exponent is "e9": not a number`, `none * type`: `type is "sale": not a number`,
		`paid + 1`: "paid is true: not a number", `tags.sum()`: `tags holds "a": not a number`, `uint(-qty)`: "-qty is -3: negative",
		`round(price, 1000)`: "1000 is 1000: not a number of places",
	} {
		n, err := NewNumber(text)
		require.NoError(t, err, text)
		d, err := n.Eval(recordOf(order))
		if err != nil {
			assert.EqualError(t, err, want, text)
		} else {
			assert.Equal(t, want, d.String(), text)
		}
	}
}

func TestNameIsNotTakenForAnExpression(t *testing.T) {
	for _, name := range []string{"amount", "user.total", "Total Amount", "Amount (USD)", "größe", "2024", "2024-01", "Speed (km/h)",
		"Tax (%)", "Discount %", "P&L", "Buyer's fee", "$", "in", "true", "record", "1st", "kafka.headers.x-weight", "prix-à-payer"} {
		n, err := NewNumber(name)
		require.NoError(t, err, name)
		assert.Nil(t, n, name)
	}
	for _, text := range []string{"price *", "price -", "sqrt(x)", "Unit Price * qty", "(a", "a > b", `"abc"`, "record.Total Amount"} {
		_, err := NewNumber(text)
		require.ErrorContains(t, err, fmt.Sprintf("for a field of that name, write record[%q]", text))
	}
	n, err := NewNumber("unit-price")
	require.NoError(t, err)
	assert.Equal(t, []string{"unit", "price"}, n.Fields())
}

func TestWorkIsBounded(t *testing.T) {
	json := fmt.Sprintf(`{"s": %q, "n": 1e300, "many": [%s0]}`, strings.Repeat("a", 1<<20), strings.Repeat("0,", 20_000))
	for text, want := range map[string]string{
		`n * n * n * n > 0`:                                     "has over 1000 digits",
		`s.replace("a", s) == ""`:                               "too many steps",
		`s.split("").join(s) == ""`:                             "too many steps",
		`s.indexOf(s.substring(500000) + "b") > 0`:              "too many steps",
		`many.all(x, s.contains("a"))`:                          "too many steps",
		`many.all(x, many.all(y, true || x+x+x+x+x+x+x+x > y))`: "too many steps",

		"[s]" + strings.Repeat(".map(x, x + x)", 40) + " == []":                      "too many steps",
		"[[1]" + strings.Repeat(".map(x, [x, x])", 60) + "].all(tree, tree == tree)": "too many steps",
	} {
		_, err := check(t, text, json)
		require.ErrorContains(t, err, want, text)
	}
	ok, err := check(t, `many.all(x, x >= 0) && s.lowerAscii().matches("^a") && size(s) > 0`, json)
	require.NoError(t, err)
	assert.True(t, ok)
}

func FuzzExpression(f *testing.F) {
	for _, text := range []string{`price * qty > 1.5`, `items.map(i, i.price).sum()`, `type.substring(1, 2) + "a" in {b"k": [1]}`,
		`timestamp(at) - timestamp(at) < duration(text)`, `S.x[0] ? size(record) : tags.join(type)`, `round(-qty, 2) % int(text)`} {
		f.Add(text, order)
	}
	f.Fuzz(func(t *testing.T, text, json string) {
		r := recordOf(json)
		if n, _ := NewNumber(text); n != nil {
			first, _ := n.Eval(r)
			again, _ := n.Eval(r)
			require.True(t, first.Equal(again))
		}
		c, err := NewCondition(text)
		if err == nil {
			c.Show(r)
			_, err = c.Check(r)
		}
		require.NotContains(t, fmt.Sprint(err), "\n")
	})
}

func BenchmarkRule(b *testing.B) {
	c, err := NewCondition(`record.price * qty > 0 && type != "ping"`)
	require.NoError(b, err)
	json := []byte(`{"id":"e-1234567","type":"sale","region":"eu","price":19.99,"qty":3,"ts":"2024-03-01T10:00:00Z"}`)
	var r Record
	for b.Loop() {
		r.Reset(json, nil)
		if ok, _ := c.Check(&r); !ok {
			b.Fatal("refused")
		}
	}
}
