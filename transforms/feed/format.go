package feed

// Format says how a feed's payloads are written. It is no part of the definition: a record means the same in any.
type Format struct {
	// Name is one of the names below, or that of a registered decoder. Empty means JSON.
	Name string
	// Schemas holds the feed's Avro and Protobuf schema files. Those of one kind are its versions, oldest first.
	Schemas []Schema
	// Message is the full or short name of the Protobuf message. Empty means the first in the file.
	Message string
	// Columns names the cells of a CSV payload that has no header, and Separator parts them. Empty means a comma.
	Columns   []string
	Separator string
}

// The formats.
const (
	JSON     = "json"
	Avro     = "avro"
	Protobuf = "protobuf"
	CSV      = "csv"
	Binary   = "binary" // frames, or bytes that have no fields
	Auto     = "auto"
)

// Schema is the text of a schema, so that no worker needs its file.
type Schema struct {
	// Format is JSON for a JSON Schema, Avro or Protobuf.
	Format string
	// Name is the file's name, with no folder.
	Name string
	Text string
	// Imports holds the text of all that it refers to, directly or not, by the name that is used for it.
	Imports map[string]string `json:",omitempty"`
}

// Registry says how to reach a Confluent-compatible schema registry. Each field may be env:NAME or file:PATH.
type Registry struct {
	URL, Username, Password string
	// CA is the path of a PEM file of authorities to trust.
	CA string
}
