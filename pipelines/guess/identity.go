package guess

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbline/plumbline/transforms/feed"
)

// A sample cannot prove an identity: a million customers are all different in a thousand messages. So a field must
// also have the name for it. These match a column's words.
var (
	eventID   = regexp.MustCompile(`(^|_)((event|evt|message|msg|ce)_?(id|uuid|guid|uid)|idempotency_(key|id)|dedupe?_(key|id))$`)
	notItsOwn = regexp.MustCompile(`parent|prev|cause|causation|orig|related|reply|last|first|root|ref`)
	ownID     = regexp.MustCompile(`^(id|uuid|guid)$`)
	anyID     = regexp.MustCompile(`(^|_)(id|uuid|guid|uid|key|no|number|code|zip|phone)$`)
	updates   = regexp.MustCompile(`^(version|revision|rev|op|deleted)$|(^|_)(updated|modified|changed)(_|$)|^(before|after)_`)
)

// topicNoun finds "order" in shop.orders.v1.
var topicNoun = regexp.MustCompile(`(^|[._-])([a-z]+?)s?([._-]v?\d+)?$`)

// enough is the fewest distinct records that make it mean something that a value does not repeat.
const enough = 10

// identity chooses a source and a seq, or else an id, or else says why it chose none.
func (t *table) identity(topic string, whole bool) Settings {
	if chosen := t.sourceAndSeq(); chosen != nil {
		return chosen
	}
	ofTopic := topicNoun.FindStringSubmatch(strings.ToLower(topic))
	named := func(c *Column) bool { // as id, or order_id in a topic of orders
		return ownID.MatchString(c.words) || ofTopic != nil && c.words == ofTopic[2]+"_id" && !entity.MatchString(c.words)
	}
	sure := func(c *Column) bool { return eventID.MatchString(c.words) && !notItsOwn.MatchString(c.words) }
	doubts := Settings{remark("No field is sure to name one event, so a record is known by its offset, and a retry counts twice.")}
	candidates := slices.Concat(t.free(sure), t.free(named), t.free(func(c *Column) bool {
		return anyID.MatchString(c.words) && !sure(c) && !named(c)
	}))
	for _, c := range candidates {
		var doubt string
		likely := sure(c) || named(c)
		switch clashes := t.clashes(c); {
		case !c.everywhere():
			doubt = strconv.Itoa(len(c.values)-c.present) + " of the records lack it, and would be dead letters"
		case clashes > 0:
			doubt = strconv.Itoa(clashes) + " of the records repeat it with another payload, and would be conflicts"
		case sure(c):
			return t.choose(c, "its name says so, every record has it, and no two different records share it")
		case t.updated():
			doubt, likely = "no two different records share it, but they look like updates, so some may", true
		case len(c.distinct) < enough:
			doubt, likely = "no two different records share it, but there are too few to tell", true
		case named(c):
			return t.choose(c, "no two different records share it; remove this if it can come again, as in an update")
		case c.Name == feed.KeyField && whole && !t.mirrored(c):
			return t.choose(c, "no two different records in the whole topic share it; remove this if a key can come again")
		default:
			doubt, likely = "no two different records share it, but it may name something that has many events", true
		}
		if likely && len(doubts) <= 3 {
			doubts = append(doubts, suggest("id", Scalar(c.Name), "%s", doubt))
		}
	}
	return doubts
}

// entity matches the ids of what outlives an event, even in a topic that is named for it.
var entity = regexp.MustCompile(`^(user|customer|account|client|member|device|sensor|product|item|session|store|vehicle)_`)

func (t *table) choose(id *Column, why string) Settings {
	id.taken = true
	return Settings{set("id", Scalar(id.Name), "%s", why)}
}

// clashes counts the records that an identity would refuse: those that share it with an earlier, different one.
func (t *table) clashes(identity ...*Column) (n int) {
	first := map[[3]string]*record{}
	for i := range t.records {
		var key [3]string
		for j, c := range identity {
			key[j] = c.values[i]
		}
		if r, earlier := &t.records[i], first[key]; earlier == nil {
			first[key] = r
		} else if string(r.content()) != string(earlier.content()) {
			n++
		}
	}
	return n
}

func (r *record) content() []byte {
	if r.json != nil {
		return r.json
	}
	return r.payload
}

func (t *table) updated() bool {
	return slices.ContainsFunc(t.columns, func(c *Column) bool { return updates.MatchString(c.words) })
}

// mirrored reports whether the key is made of another field, whose name then says what it is.
func (t *table) mirrored(key *Column) bool {
	return slices.ContainsFunc(t.columns, func(c *Column) bool {
		for i, v := range c.values {
			if v == "" || !strings.Contains(key.values[i], v) {
				return false
			}
		}
		return c != key && len(c.distinct) == len(key.distinct) && (c.numbers == 0 || anyID.MatchString(c.words))
	})
}
