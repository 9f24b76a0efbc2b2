package kafka

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/plumbline/plumbline/transforms/worker"
)

// Ensure makes a topic with the cluster's default replication, unless it exists. It returns the number of partitions
// that the topic has.
func (c *Client) Ensure(ctx context.Context, topic string, partitions int) (int, error) {
	log, err := c.Log(ctx, topic)
	if !errors.Is(err, ErrNoTopic) {
		return len(log.Partitions), err
	}
	if err := retry(ctx, func() error { return c.create(ctx, topic, partitions) }); err != nil {
		return 0, err
	}
	err = worker.Brief.Retry(ctx, func() (err error) { // until every leader knows of it
		log, err = c.Log(ctx, topic)
		return err
	})
	return len(log.Partitions), err
}

func (c *Client) create(ctx context.Context, topic string, partitions int) error {
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: topic, NumPartitions: int32(min(partitions, math.MaxInt32)), ReplicationFactor: -1}}
	response, _, err := call[*kmsg.CreateTopicsResponse](ctx, c, controller, request, nil)
	if err != nil {
		return err
	}
	for _, t := range response.Topics {
		if err := answer(t.ErrorCode, t.ErrorMessage); err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
			return c.explain(fmt.Errorf("create topic %s: %w", topic, err))
		}
	}
	return nil
}

// Delete removes a topic.
func (c *Client) Delete(ctx context.Context, topic string) error {
	response, err := c.kafka.DeleteTopics(ctx, &kafkago.DeleteTopicsRequest{Topics: []string{topic}})
	if err == nil {
		err = response.Errors[topic]
	}
	if err != nil {
		return c.explain(fmt.Errorf("delete topic %s: %w", topic, err))
	}
	return nil
}

// Settings are those of a topic that decide whether it keeps what it was sent.
type Settings struct {
	Partitions, Replicas, MinInSync int
	// Retention and RetentionBytes are negative where there is no limit.
	Retention       time.Duration
	RetentionBytes  int
	MaxMessage      int
	CleanupPolicy   string
	UncleanElection bool
}

// Settings returns the settings of a topic.
func (c *Client) Settings(ctx context.Context, topic string) (s Settings, err error) {
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic}}
	err = retry(ctx, func() error {
		l, err := c.layout(ctx, topic)
		if err != nil {
			return err
		}
		response, _, err := call[*kmsg.DescribeConfigsResponse](ctx, c, anyBroker, request, nil)
		if err != nil {
			return err
		}
		s = Settings{Partitions: len(l.leaders), Replicas: l.replicas}
		for _, resource := range response.Resources {
			if err := kerr.ErrorForCode(resource.ErrorCode); err != nil {
				return c.explain(fmt.Errorf("settings of topic %s: %w", topic, err))
			}
			for _, config := range resource.Configs {
				if config.Value != nil {
					s.set(config.Name, *config.Value)
				}
			}
		}
		return nil
	})
	return s, err
}

func (s *Settings) set(name, value string) {
	number, _ := strconv.Atoi(value) // the broker has checked those that are numbers
	switch name {
	case "min.insync.replicas":
		s.MinInSync = number
	case "retention.ms":
		s.Retention = time.Duration(min(number, 1<<42)) * time.Millisecond
	case "retention.bytes":
		s.RetentionBytes = number
	case "max.message.bytes":
		s.MaxMessage = number
	case "cleanup.policy":
		s.CleanupPolicy = value
	case "unclean.leader.election.enable":
		s.UncleanElection = value == "true"
	}
}
