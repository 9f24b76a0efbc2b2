package cli

import (
	"fmt"

	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/feed"
)

type schemaCmd struct {
	Check schemaCheckCmd `cmd:"" help:"Test whether two versions of a schema are compatible."`
}

type schemaCheckCmd struct {
	Old  string `arg:"" help:"The earlier version: an .avsc file, a .proto file or a JSON Schema."`
	New  string `arg:"" help:"The later version, of the same kind."`
	Mode string `enum:"backward,forward,full" default:"backward" help:"backward: the new reads what the old wrote (the default). forward: the old reads what the new writes. full: both."`
}

// breakRow is one reason why the schema Reader cannot read what the schema Writer wrote.
type breakRow struct {
	Mode   string `json:"mode"`
	Writer string `json:"writer"`
	Reader string `json:"reader"`
	Break  string `json:"break"`
}

func (r breakRow) cells() []cell {
	return []cell{{"mode", r.Mode}, {"writer", r.Writer}, {"reader", r.Reader}, {"break", r.Break}}
}

var schemaKinds = map[string]string{feed.Avro: "an Avro schema", feed.Protobuf: "a Protobuf schema", feed.JSON: "a JSON Schema"}

func (c *schemaCheckCmd) Run(a *app) error {
	rows, err := c.breaks()
	if err != nil {
		return err
	}
	err = list(a, 0, fmt.Sprintf("compatible (%s)", c.Mode), func(l *listing[breakRow]) (err error) {
		for i := 0; i < len(rows) && err == nil; i++ {
			err = l.add(rows[i])
		}
		return err
	})
	if err == nil && len(rows) > 0 {
		return errNotRight
	}
	return err
}

func (c *schemaCheckCmd) breaks() (rows []breakRow, err error) {
	schemas := map[string]feed.Schema{}
	for _, path := range []string{c.Old, c.New} {
		if schemas[path], err = pipelines.LoadSchema(path); err != nil {
			return nil, err
		}
	}
	if before, after := schemas[c.Old].Format, schemas[c.New].Format; before != after {
		return nil, fmt.Errorf("%s is %s, but %s is %s", c.Old, schemaKinds[before], c.New, schemaKinds[after])
	}
	for _, row := range []breakRow{{Mode: "backward", Writer: c.Old, Reader: c.New}, {Mode: "forward", Writer: c.New, Reader: c.Old}} {
		if c.Mode != row.Mode && c.Mode != "full" {
			continue
		}
		breaks, err := pipelines.SchemaBreaks(schemas[row.Reader], schemas[row.Writer])
		if err != nil {
			return nil, err
		}
		for _, row.Break = range breaks {
			rows = append(rows, row)
		}
	}
	return rows, nil
}
