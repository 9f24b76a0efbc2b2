package kafka

// RefillBytes tells a refill from other fetches.
const RefillBytes = refillBytes

// BrokerBytes is the most that a fetch asks for.
const BrokerBytes = brokerBytes
