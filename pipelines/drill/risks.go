package drill

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/xhit/go-str2duration/v2"

	"github.com/plumbline/plumbline/io/kafka"
)

// leastRetention covers a day, the day on which it is recomputed, and one more to mend a backfill that failed.
const leastRetention = 3 * 24 * time.Hour

// Risks names the settings of a topic that can lose data.
func Risks(s kafka.Settings) (risks []string) {
	note := func(risky bool, format string, args ...any) {
		if risky {
			risks = append(risks, fmt.Sprintf(format, args...))
		}
	}
	deletes := strings.Contains(s.CleanupPolicy, "delete")
	note(s.Replicas < 3, "the replication factor is %d; with under 3, a lost broker either loses data or stops the senders", s.Replicas)
	note(s.MinInSync < 2, "min.insync.replicas is %d; with under 2, an acknowledged message may be on one disk only", s.MinInSync)
	note(s.UncleanElection, "unclean.leader.election.enable is true, so a replica that is behind can become the leader")
	note(deletes && s.Retention >= 0 && s.Retention < leastRetention,
		"retention.ms is %s; with under %s, a day may be gone before it is recomputed", str2duration.String(s.Retention), str2duration.String(leastRetention))
	note(deletes && s.RetentionBytes >= 0, "retention.bytes is %s a partition, so a burst can push a day out early", humanize.IBytes(uint64(s.RetentionBytes)))
	note(strings.Contains(s.CleanupPolicy, "compact"), "cleanup.policy is %s, which deletes all but the last message of each key", s.CleanupPolicy)
	return risks
}
