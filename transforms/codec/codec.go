// Package codec gives elements their bytes between stages and in spill files. The form is CBOR, and is never stored.
package codec

import (
	"math"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/fxamacker/cbor/v2"
)

// Decoding reads what cbor.Marshal wrote. The bytes are plumbline's own, so no limit meant for strangers applies.
var Decoding, _ = cbor.DecOptions{
	MaxArrayElements: math.MaxInt32,
	MaxMapPairs:      math.MaxInt32,
	UTF8:             cbor.UTF8DecodeInvalid,
}.DecMode()

// Register makes T an element type. Beam's own coder for structs knows neither unexported fields nor packed lists.
func Register[T any]() { beam.RegisterCoder(reflect.TypeFor[T](), encode, decode) }

func encode(element beam.T) ([]byte, error) { return cbor.Marshal(element) }

func decode(t reflect.Type, data []byte) (beam.T, error) {
	element := reflect.New(t)
	err := Decoding.Unmarshal(data, element.Interface())
	return element.Elem().Interface(), err
}
