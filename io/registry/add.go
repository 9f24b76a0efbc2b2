package registry

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/format"
)

// importLine matches an import of a .proto file, and the comments that could hide one.
var importLine = regexp.MustCompile(`//.*|/\*(?s:.*?)\*/|\bimport\s*(?:public|weak)?\s*["']([^"']+)["']`)

// Add registers each import of a .proto file under its own name, as Confluent's serializers do. Any other schema must
// stand alone.
func (r registry) Add(ctx context.Context, subject string, s feed.Schema) (format.SchemaID, error) {
	u := upload{registry: r, imports: maps.Clone(s.Imports), versions: map[string]int{}}
	for kind, name := range formats {
		if name == s.Format {
			u.kind = kind
		}
	}
	added, err := u.add(ctx, subject, s.Text)
	return format.SchemaID{Number: uint32(added.ID)}, err
}

// upload is the registration of one schema. An import moves from imports to versions, so that none is sent twice.
type upload struct {
	registry
	kind     sr.SchemaType
	imports  map[string]string
	versions map[string]int
}

func (u upload) add(ctx context.Context, subject, text string) (added sr.SubjectSchema, err error) {
	s := sr.Schema{Schema: text, Type: u.kind}
	for _, match := range importLine.FindAllStringSubmatch(text, -1) {
		name := match[1]
		if imported, waits := u.imports[name]; waits {
			delete(u.imports, name)
			if added, err = u.add(ctx, name, imported); err != nil {
				return added, err
			}
			u.versions[name] = added.Version
		}
		ref := sr.SchemaReference{Name: name, Subject: name, Version: u.versions[name]}
		if ref.Version > 0 && !slices.Contains(s.References, ref) {
			s.References = append(s.References, ref)
		}
	}
	// A schema that is there already is only looked up, which needs no right to write.
	lookup := func(c *connection) (sr.SubjectSchema, error) { return c.LookupSchema(ctx, subject, s) }
	if added, err = u.get(ctx, lookup); errors.Is(err, format.ErrNoSchema) {
		added, err = u.get(ctx, func(c *connection) (sr.SubjectSchema, error) {
			if _, err := c.RegisterSchema(ctx, subject, s, -1, -1); err != nil {
				return sr.SubjectSchema{}, err
			}
			return lookup(c)
		})
	}
	if err != nil {
		return added, fmt.Errorf("subject %s: %w", subject, err)
	}
	return added, nil
}
