#!/usr/bin/env python3
"""plant.py BUG SOURCE OUTPUT: copies a source file with one known bug put into it."""
import sys

BUGS = {
    # Lost data is reported to the sender's own books as delivered, and never sent again.
    "dropped-resend": (
        "records_push(lost, *record);",
        "sender->lanes[record->lane].consumed = record->offset + record->length;",
    ),
    "missed-duplicate": (
        "if (receiver_may_have_seen(&peer->receiver, packet->number))",
        "if (!packet->data_length)",
    ),
    "reusable-ticket": ("|= bit_of(serial);", "|= 0;"),
    "unchecked-checksum": ("read_u32(&trailer) == crc32c(datagram, length)", "!trailer.overrun"),
    "early-success": (
        "operation->connection->outboxes[operation->lane].consumed;",
        "operation->connection->ctp.queued[operation->lane];",
    ),
    "write-passes-read": ("return !state->active_reads ||", "return state->active_reads < 1000 ||"),
    # These need posted operations.
    "posted-newer-receive": ("if (is_older(other, best))", "if (other)"),
    "posted-early-flush": ("!list_is_empty(&exchange_of(connection)->offers)", "false"),
    # These need a stream transport.
    "read-passes-hardware": ("if (!transfer->is_native && state->active_reads &&", "if (false &&"),
    "unfenced-hardware": ("(awaits_replies || state->native.head)", "awaits_replies"),
    "forgotten-recall": ("if (transport->recall)", "if (!transport->recall)"),
    "repeated-request": ("tickets_spend(tickets, stream->theirs.ticket.serial);", ""),
    "unreported-resume": ("if (work & CCI_CTP_WORK_REPORT)", "if (false)"),
}

bug, source, output = sys.argv[1:]
right, wrong = BUGS[bug]
with open(source, encoding="utf-8") as file:
    text = file.read()
if text.count(right) != 1:
    sys.exit(f"cannot plant {bug}: {source} must contain {right!r} exactly once")
with open(output, "w", encoding="utf-8") as file:
    file.write(text.replace(right, wrong))
