package protobuf

import (
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// plan is what a Reader needs of a message, worked out once.
type plan struct {
	form    form
	fields  []field
	low     [64]*field // by number
	high    map[protowire.Number]*field
	written protoreflect.MessageDescriptor // the writer's version, or nil
}

type field struct {
	name, key string // key is `"name":`, after a comma in all but the first
	unset     string // the JSON of the field when it is not on the wire
	slot      int    // the fields of a oneof share one, so that the last of them wins
	kind      protoreflect.Kind
	wire      protowire.Type
	list      bool
	isMap     bool
	required  bool
	hidden    bool             // its name is in no path, since it is not in the JSON
	enum      map[int32]string // as JSON
	message   *plan
	changed   error // why no value that the writer wrote can be read
}

func (p *plan) field(n protowire.Number) *field {
	if int(n) < len(p.low) {
		return p.low[n]
	}
	return p.high[n]
}

// planner holds the plans by the reader's and the writer's message, which ends the recursion.
type planner map[[2]protoreflect.MessageDescriptor]*plan

func (plans planner) plan(read, written protoreflect.MessageDescriptor) *plan {
	pair := [2]protoreflect.MessageDescriptor{read, written}
	if p, ok := plans[pair]; ok {
		return p
	}
	p := &plan{form: formOf(read), fields: make([]field, read.Fields().Len()), high: map[protowire.Number]*field{}, written: written}
	plans[pair] = p
	for d := range each(read.Fields()) {
		var old protoreflect.FieldDescriptor
		if written != nil {
			old = written.Fields().ByNumber(d.Number())
		}
		f := &p.fields[d.Index()]
		*f = plans.field(d, old)
		if f.hidden = p.form != formObject; int(d.Number()) < len(p.low) {
			p.low[d.Number()] = f
		} else {
			p.high[d.Number()] = f
		}
	}
	return p
}

// field plans the reader's field d, which is old to the writer. Old is nil if the writer has no such number.
func (plans planner) field(d, old protoreflect.FieldDescriptor) field {
	f := field{
		name: string(d.Name()), key: `"` + string(d.Name()) + `":`, slot: d.Index(), kind: d.Kind(), wire: encodings[d.Kind()].wire,
		list: d.IsList(), isMap: d.IsMap(), required: isRequired(d),
	}
	if d.Index() > 0 {
		f.key = "," + f.key
	}
	if oneof := d.ContainingOneof(); oneof != nil {
		f.slot = oneof.Fields().Get(0).Index()
	}
	var oldMessage protoreflect.MessageDescriptor
	switch {
	case old == nil:
	case !sameEncoding(d, old):
		f.changed = fmt.Errorf("written as %s, which cannot be read as %s", typeName(old), typeName(d))
	case isInteger(d.Kind()) && isInteger(old.Kind()):
		f.kind = old.Kind() // a narrower type would cut the number short
	default:
		oldMessage = old.Message()
	}
	if d.Message() != nil {
		f.message = plans.plan(d.Message(), oldMessage)
	}
	if d.Enum() != nil {
		f.enum = enumNames(d, old)
	}
	f.unset = unset(d, f.enum)
	return f
}

// enumNames gives each number its first name in the first field's enum that has it.
func enumNames(fields ...protoreflect.FieldDescriptor) map[int32]string {
	names := map[int32]string{}
	for _, d := range fields {
		if d == nil || d.Enum() == nil {
			continue
		}
		if d.Enum().FullName() == nullValue {
			return map[int32]string{0: "null"}
		}
		for v := range each(d.Enum().Values()) {
			if _, ok := names[int32(v.Number())]; !ok {
				names[int32(v.Number())] = strconv.Quote(string(v.Name()))
			}
		}
	}
	return names
}

func unset(d protoreflect.FieldDescriptor, enum map[int32]string) string {
	switch kind := d.Kind(); {
	case d.IsMap():
		return "{}"
	case d.IsList():
		return "[]"
	case d.Message() != nil, d.HasPresence() && !d.ContainingMessage().IsMapEntry():
		return "null"
	case kind == protoreflect.EnumKind:
		return enum[int32(d.Enum().Values().Get(0).Number())]
	case kind == protoreflect.BoolKind:
		return "false"
	case kind == protoreflect.StringKind, kind == protoreflect.BytesKind:
		return `""`
	default:
		return "0"
	}
}

// encodings gives each kind its wire type and its family. The kinds of one family can read each other's values.
var encodings = map[protoreflect.Kind]struct {
	wire   protowire.Type
	family protoreflect.Kind
}{
	protoreflect.BoolKind:     {protowire.VarintType, protoreflect.Int64Kind},
	protoreflect.EnumKind:     {protowire.VarintType, protoreflect.Int64Kind},
	protoreflect.Int32Kind:    {protowire.VarintType, protoreflect.Int64Kind},
	protoreflect.Int64Kind:    {protowire.VarintType, protoreflect.Int64Kind},
	protoreflect.Uint32Kind:   {protowire.VarintType, protoreflect.Int64Kind},
	protoreflect.Uint64Kind:   {protowire.VarintType, protoreflect.Int64Kind},
	protoreflect.Sint32Kind:   {protowire.VarintType, protoreflect.Sint64Kind},
	protoreflect.Sint64Kind:   {protowire.VarintType, protoreflect.Sint64Kind},
	protoreflect.Fixed32Kind:  {protowire.Fixed32Type, protoreflect.Fixed32Kind},
	protoreflect.Sfixed32Kind: {protowire.Fixed32Type, protoreflect.Fixed32Kind},
	protoreflect.FloatKind:    {protowire.Fixed32Type, protoreflect.FloatKind},
	protoreflect.Fixed64Kind:  {protowire.Fixed64Type, protoreflect.Fixed64Kind},
	protoreflect.Sfixed64Kind: {protowire.Fixed64Type, protoreflect.Fixed64Kind},
	protoreflect.DoubleKind:   {protowire.Fixed64Type, protoreflect.DoubleKind},
	protoreflect.StringKind:   {protowire.BytesType, protoreflect.BytesKind},
	protoreflect.BytesKind:    {protowire.BytesType, protoreflect.BytesKind},
	protoreflect.MessageKind:  {protowire.BytesType, protoreflect.MessageKind},
	protoreflect.GroupKind:    {protowire.StartGroupType, protoreflect.GroupKind},
}

func sameEncoding(a, b protoreflect.FieldDescriptor) bool {
	return encodings[a.Kind()].family == encodings[b.Kind()].family
}

func isInteger(kind protoreflect.Kind) bool {
	families := []protoreflect.Kind{protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Fixed32Kind, protoreflect.Fixed64Kind}
	return kind != protoreflect.BoolKind && kind != protoreflect.EnumKind && slices.Contains(families, encodings[kind].family)
}

// typeName is a field's type as a .proto file spells it.
func typeName(d protoreflect.FieldDescriptor) string {
	switch {
	case d.IsMap():
		return fmt.Sprintf("map<%s, %s>", typeName(d.MapKey()), typeName(d.MapValue()))
	case d.Kind() == protoreflect.GroupKind:
		return "group " + string(d.Message().Name())
	case d.Message() != nil:
		return string(d.Message().FullName())
	case d.Enum() != nil:
		return string(d.Enum().FullName())
	default:
		return d.Kind().String()
	}
}
