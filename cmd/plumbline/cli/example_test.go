package cli_test

import (
	"encoding/json"
	"encoding/xml"

	"github.com/plumbline/plumbline/cmd/plumbline/cli"
	"github.com/plumbline/plumbline/transforms/format"
)

// This is the main function of a plumbline that also has `format: xml`.
func ExampleMain() {
	format.Register("xml", func(dst, payload []byte) ([]byte, error) {
		var order struct {
			ID     string `xml:"id,attr" json:"id"`
			Amount string `xml:"amount" json:"amount"` // as text, it stays exact
		}
		if err := xml.Unmarshal(payload, &order); err != nil {
			return nil, err
		}
		object, err := json.Marshal(order)
		return append(dst, object...), err
	})
	cli.Main()
}
