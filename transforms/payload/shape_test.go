package payload

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	shapeFields = []string{"amount", "region", "user", "user.age"}
	usual       = `{"id":-17, "region":"north, and a little east","tags":[true,null,{"amount":0}],"amount":1,"user.age":0.5,"amount":12.30,"ok":false}`
)

// trained returns a reader that has had every chance to learn the shape of a payload.
func trained(payload string) *JSON {
	j := NewJSON(shapeFields)
	for range patience {
		_, _ = j.Read([]byte(payload)) // one that is refused must teach it nothing
	}
	return j
}

func requireShapeChangesNothing(t *testing.T, learned, payload string) {
	want, wantErr := NewJSON(shapeFields).Read([]byte(payload))
	got, err := trained(learned).Read([]byte(payload))
	require.Equal(t, wantErr == nil, err == nil, payload)
	require.Equal(t, want, got, payload)
}

func TestAUsualPayloadIsReadByItsShape(t *testing.T) {
	values := make([][]byte, len(shapeFields))
	other := `{"id":"x", "region":"","tags":[1,2,{"amount":3}],"amount":4,"user.age":null,"amount":"5.5","ok":true}`
	require.True(t, trained(usual).shape.read([]byte(other), values))
	require.Equal(t, [][]byte{[]byte("5.5"), {}, nil, nil}, values)
	require.Nil(t, trained(`{"user":{"age":3}}`).shape, "a field that is an object has no slot")
}

func TestAShapeNeverChangesWhatIsRead(t *testing.T) {
	const telling = "\"\\{}[],: \n\x00\x1f\x7f\xff-+.eE019ntf"
	random := rand.New(rand.NewPCG(1, 1))
	for range 4000 {
		b := []byte(usual)
		for range 1 + random.IntN(2) {
			at := random.IntN(len(b))
			b = slices.Replace(b, at, at+random.IntN(2), []byte{telling[random.IntN(len(telling))]}[:random.IntN(2)]...)
		}
		requireShapeChangesNothing(t, usual, string(b))
		requireShapeChangesNothing(t, string(b), usual)
	}
}

func FuzzShape(f *testing.F) {
	f.Add(usual, usual)
	f.Add(`{"user":null,"a":{"b":1}}`, `{"user":{"age":1},"a":{"b":1}}`)
	f.Add(`{"amount":1}`, `{"amount":1e3}`)
	f.Fuzz(requireShapeChangesNothing)
}
