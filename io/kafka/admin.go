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
	return c.ensure(ctx, topic, partitions, nil)
}

// EnsureRoom is Ensure for messages of up to a Size. A topic that it makes takes them, and one that does not is an error.
func (c *Client) EnsureRoom(ctx context.Context, topic string, partitions, size int) (int, error) {
	var configs []kmsg.CreateTopicsRequestTopicConfig
	if size > batchBytes {
		configs = append(configs, kmsg.CreateTopicsRequestTopicConfig{Name: "max.message.bytes", Value: new(strconv.Itoa(max(roomyBytes, size+batchHeaderBytes)))})
	}
	partitions, err := c.ensure(ctx, topic, partitions, configs)
	if err != nil {
		return 0, err
	}
	// Without the right to see the topic's settings, the broker's own refusal has to do.
	if s, err := c.Settings(ctx, topic); err == nil && s.MaxMessage > 0 && size+batchHeaderBytes > s.MaxMessage {
		return 0, fmt.Errorf("a message takes %d bytes, and max.message.bytes of topic %s is %d; nothing was sent", size+batchHeaderBytes, topic, s.MaxMessage)
	}
	return partitions, nil
}

func (c *Client) ensure(ctx context.Context, topic string, partitions int, configs []kmsg.CreateTopicsRequestTopicConfig) (int, error) {
	log, err := c.Log(ctx, topic)
	if !errors.Is(err, ErrNoTopic) {
		return len(log.Partitions), err
	}
	if err := retry(ctx, func() error { return c.create(ctx, topic, partitions, configs) }); err != nil {
		return 0, err
	}
	err = worker.Brief.Retry(ctx, func() (err error) { // until every leader knows of it
		log, err = c.Log(ctx, topic)
		return err
	})
	return len(log.Partitions), err
}

func (c *Client) create(ctx context.Context, topic string, partitions int, configs []kmsg.CreateTopicsRequestTopicConfig) error {
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: topic, NumPartitions: int32(min(partitions, math.MaxInt32)), ReplicationFactor: -1, Configs: configs}}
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
