"""Writes the same seeded sales to a topic for each format and to a mixed one, and prints their totals as JSON.

It shares no code with plumbline: the payloads are those of Confluent's serializers, and the totals are Decimals.
"""

import base64
import gzip
import json
import random
import struct
import sys
import tempfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any

import grpc_tools
from confluent_kafka import KafkaError, Message, Producer
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic
from confluent_kafka.schema_registry import SchemaRegistryClient, header_schema_id_serializer
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from grpc_tools import protoc

HERE = Path(__file__).parent
START = datetime(2026, 3, 1, 12, tzinfo=timezone.utc)
SALES, DEVICES, VERSIONS = 1200, 5, (1, 2)


@dataclass(frozen=True)
class Sale:
    version: int  # of the schema
    device: int
    n: int
    ts: datetime
    region: str
    price: Decimal
    qty: int
    discount: Decimal | None  # version 1 has none

    def fields(self, **spelled: object) -> dict[str, Any]:
        """Returns the record, with some fields as a format spells them."""
        record = {"device": self.device, "n": self.n, "customer": {"region": self.region}, "qty": self.qty}
        if self.discount is not None:
            record["discount"] = float(self.discount)
        return record | {"ts": self.ts, "price": float(self.price)} | spelled

    def plain(self) -> dict[str, Any]:
        return self.fields(ts=self.ts.isoformat())


Write = Callable[[Sale, SerializationContext], bytes | None]


def sales(rand: random.Random) -> list[Sale]:
    def sale(i: int) -> Sale:
        version = rand.choice(VERSIONS)
        return Sale(
            version=version,
            device=i % DEVICES,
            n=i // DEVICES,
            ts=START + timedelta(milliseconds=337 * i),
            region=rand.choice(["north", "süd", "東", 'the "west"']),
            price=Decimal(rand.randint(-500, 999_999)) / 100,
            qty=rand.randint(0, 9),
            discount=Decimal(rand.randint(0, 99)) / 100 if version == 2 and rand.random() < 0.7 else None,
        )

    return [sale(i) for i in range(SALES)]


def frame(sale: Sale, _: SerializationContext) -> bytes:
    payload = json.dumps(sale.plain()).encode()
    millis = round(sale.ts.timestamp() * 1000)
    head = struct.pack(">IBHIIQQI", 0xCAFEBEEF, 1, 35, 35 + len(payload) + 4, sale.device, sale.n, millis, len(payload))
    return head + payload + struct.pack(">I", zlib.crc32(head + payload))


def envelope(sale: Sale, _: SerializationContext) -> bytes:
    payload = base64.b64encode(gzip.compress(json.dumps(sale.plain()).encode())).decode()
    return json.dumps({"format": "json", "version": sale.version, "timestamp": 0, "payload": payload}).encode()


def message_class(version: int) -> Any:
    """Compiles a version into a pool of its own, since all have the same names."""
    with tempfile.NamedTemporaryFile() as out:
        roots = [HERE / f"v{version}", HERE, Path(grpc_tools.__path__[0]) / "_proto"]
        if protoc.main(["protoc", *(f"-I{root}" for root in roots), "--include_imports", f"-o{out.name}", "sale.proto"]):
            sys.exit("protoc failed")
        files = descriptor_pb2.FileDescriptorSet.FromString(out.read())
    pool = descriptor_pool.DescriptorPool()
    for file in files.file:
        pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("shop.Sale"))


def serializers(url: str, conf: dict[str, Any]) -> dict[str, Write]:
    def under(name: str) -> dict[str, Any]:
        return conf | {"subject.name.strategy": lambda *_: f"sales-{name}-value"}

    def json_schema(version: int) -> str:
        properties = {"discount": {"type": "number"}} if version == 2 else {}
        return json.dumps({"title": "Sale", "type": "object", "required": ["n"], "properties": properties})

    registry = SchemaRegistryClient({"url": url})
    classes = {v: message_class(v) for v in VERSIONS}
    as_json = {v: JSONSerializer(json_schema(v), registry, conf=under("json")) for v in VERSIONS}
    as_avro = {v: AvroSerializer(registry, (HERE / f"v{v}/sale.avsc").read_text(), conf=under("avro")) for v in VERSIONS}
    as_proto = {v: ProtobufSerializer(classes[v], registry, conf=under("protobuf")) for v in VERSIONS}
    return {
        "json": lambda sale, context: as_json[sale.version](sale.plain(), context),
        "avro": lambda sale, context: as_avro[sale.version](sale.fields(price=sale.price), context),
        "protobuf": lambda sale, context: as_proto[sale.version](classes[sale.version](**sale.fields()), context),
    }


def totals(counted: list[Sale]) -> dict[str, dict[str, str]]:
    def of(group: list[Sale]) -> dict[str, str]:
        return {
            "count": str(len(group)),
            "revenue": str(sum(sale.price * sale.qty for sale in group)),
            "discounts": str(sum(sale.discount or 0 for sale in group)),
            "cheapest": str(min(sale.price for sale in group)),
        }

    return {region: of([s for s in counted if s.region == region]) for region in {s.region for s in counted}}


def main(broker: str, url: str, prefix: str) -> None:
    rand = random.Random(1)
    counted = sales(rand)
    sent = [copy for sale in counted for copy in [sale] * (2 if rand.random() < 0.1 else 1)]
    alone: dict[str, Write] = {"frames": frame, **serializers(url, {})}
    # These put the schema's GUID in a header. The fake registry tells it only to a look-up.
    by_header = serializers(url, {"schema.id.serializer": header_schema_id_serializer, "auto.register.schemas": False})
    topics = {f"{prefix}-{name}": [write] for name, write in alone.items()}
    topics[f"{prefix}-mixed"] = [*alone.values(), *by_header.values(), envelope]

    admin = AdminClient({"bootstrap.servers": broker})
    for created in admin.create_topics([NewTopic(topic, 2) for topic in topics]).values():
        created.result()

    def delivered(error: KafkaError | None, _: Message) -> None:
        if error:
            sys.exit(str(error))

    producer = Producer({"bootstrap.servers": broker, "enable.idempotence": True})
    for topic, writers in topics.items():
        for sale in sent:
            context = SerializationContext(topic, MessageField.VALUE, [])
            value = writers[sale.n % len(writers)](sale, context)
            producer.produce(topic, value, str(sale.device), headers=context.headers, on_delivery=delivered)
    if producer.flush(120):
        sys.exit("some messages were not delivered")
    json.dump({"accepted": len(counted), "duplicates": len(sent) - len(counted), "regions": totals(counted)}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
