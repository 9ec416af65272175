-- A Wireshark dissector for CCI's sock transport, version 2. docs/protocol.md has the formats.
--
--   tshark -X lua_script:cci.lua -r FILE -Y cci
--
-- It finds its datagrams on any UDP port, and is also offered under Decode As.

local cci = Proto("cci", "CCI sock transport")

local VERSION = 2
local HEADER_BYTES, LENGTH_AT, CHECKSUM_BYTES = 14, 12, 4
local INNER_BYTES, SEAL_BYTES = 3, 24
local FRAME_PREFIX_BYTES = 4
local LANES, MAX_RANGES = 3, 16
local HELLO, REJECT, COOKIE, REQUEST, ACCEPT = 1, 2, 3, 4, 5
local PACKET, RESET, GROUP, FLIGHT, SEALED = 6, 7, 8, 9, 10
local UU = 2
-- Of one lane, kept while an earlier packet is missing.
local MAX_WAITING_PIECES = 256
-- The Info column names no more of one UDP datagram's parts.
local MAX_SUMMARY_WORDS = 16

local kind_names = {
	"HELLO", "REJECT", "COOKIE", "REQUEST", "ACCEPT", "PACKET", "RESET", "GROUP", "FLIGHT", "SEALED",
}
local flag_names = { "ACK", "DATA", "ACK_NOW", "PADDED", "CLOSE" }
local reason_names = {
	[0] = "by the program", "at a limit", "wrong version", "only the server has a key",
	"only the client has a key", "the keys differ",
}

-- Each type's fields, in order.
local frame_types = {
	{ name = "MESSAGE" },
	{ name = "WRITE_MESSAGE" },
	{ name = "WRITE", "key", "offset", "remaining", "write_flags" },
	{ name = "READ", "key", "offset", "remaining" },
	{ name = "REPLY", "request_lane", "verdict" },
	{ name = "NOTICE", "channel", "side_data", "total" },
	{ name = "ATOMIC", "key", "offset", "atomic", "datatype", "fetches" },
	{ name = "TAGGED", "channel", "tag", "side_data", "has_side_data", "label" },
	{ name = "OFFER", "channel", "tag", "side_data", "has_side_data", "label", "offer", "total" },
	{ name = "PULL", "offer", "wanted", "matched" },
	{ name = "PULLED" },
	{ name = "LEASE", "key", "lease_step" },
	{ name = "GRANT", "key", "grant_step" },
	{ name = "CLOSING", "dropped_from" },
	{ name = "WITHDRAW", "offer" },
	{ name = "IDENTITY", "identity", "proof", "spare" },
}
local frame_names = {}
for number, frame_type in ipairs(frame_types) do
	frame_names[number] = frame_type.name
end

-- Fields, by their filter names without "cci."

local fields, widths = {}, {}

local function number(name, width, label, radix, names)
	local make = ProtoField["uint" .. 8 * width]

	fields[name] = make("cci." .. name, label, radix or base.DEC, names)
	widths[name] = width
end

local function bytes(name, width, label)
	fields[name] = ProtoField.bytes("cci." .. name, label)
	widths[name] = width
end

number("version", 1, "Version")
number("kind", 1, "Kind", base.DEC, kind_names)
number("flags", 1, "Flags", base.HEX)
for index, flag in ipairs(flag_names) do
	local name = "flags." .. flag:lower()

	fields[name] = ProtoField.bool("cci." .. name, flag, 8, nil, bit.lshift(1, index - 1))
end
number("detail", 1, "Detail")
number("keyed", 1, "Has a key")
number("reason", 1, "Reason", base.DEC, reason_names)
number("piece", 1, "Piece")
number("lane", 1, "Lane", base.DEC, { [0] = "ordered", "RMA", "reply" })
number("flight", 1, "Flight")
number("sealed.request", 1, "Holds a REQUEST")
number("id", 8, "Connection id", base.HEX)
number("length", 2, "Length")
number("checksum", 4, "Checksum", base.HEX)

bytes("cookie", 16, "Cookie")
number("ticket.serial", 8, "Ticket's serial")
number("ticket.issuer", 4, "Ticket's issuer", base.HEX)
number("ticket.tag", 4, "Ticket's tag", base.HEX)
number("proof", 8, "Cookie's second half", base.HEX)
number("replaces", 8, "Replaces the cookie ending in", base.HEX)
number("max_message", 4, "Largest message")
number("max_datagram", 2, "Largest datagram")
number("attribute", 1, "Attribute", base.DEC, { [0] = "RO", "RU", "UU" })
number("connect_length", 2, "Length of the connect data")
bytes("connect_data", nil, "Connect data")
number("server_id", 8, "Server's id", base.HEX)
bytes("token", 16, "Token")
bytes("tls", nil, "TLS handshake bytes")
bytes("sealed.data", nil, "Encrypted")
number("sealed.number", 8, "Seal number")
bytes("sealed.tag", 16, "Seal tag")

number("number", 8, "Packet number")
number("ack.top", 8, "Top")
number("ack.window", 4, "Window")
number("ack.marks", 1, "ECN marks")
number("ack.lanes", 1, "Lanes", base.HEX)
number("ack.count", 1, "Ranges")
number("ack.gap", 4, "Gap")
number("ack.length", 4, "Length")
number("report.lane", 1, "Report of lane")
number("report.consumed", 8, "Consumed")
number("report.credit", 4, "Credit")
number("report.stalled", 1, "Stalled")
number("offset", 8, "Lane offset")
bytes("data", nil, "Data")
bytes("padding", nil, "Padding")

number("frame.type", 1, "Frame", base.DEC, frame_names)
number("frame.length", 3, "Payload length")
number("frame.key", 8, "Key", base.HEX)
number("frame.offset", 8, "Offset")
number("frame.remaining", 8, "Remaining")
number("frame.write_flags", 1, "Flags", base.DEC,
	{ [0] = "middle", "first", "last", "first and last", [6] = "abandoned", [7] = "abandoned" })
number("frame.request_lane", 1, "Request's lane")
number("frame.verdict", 1, "Verdict", base.DEC, { [0] = "refused", "granted", "misaligned" })
number("frame.channel", 4, "Channel")
number("frame.side_data", 8, "Side data", base.HEX)
number("frame.has_side_data", 1, "Has side data")
number("frame.total", 8, "Total length")
number("frame.atomic", 1, "Atomic", base.DEC,
	{ "ADD", "MIN", "MAX", "AND", "OR", "XOR", "SWAP", "COMPARE_SWAP", "READ" })
number("frame.datatype", 1, "Datatype", base.DEC,
	{ "INT32", "UINT32", "FLOAT", "INT64", "UINT64", "DOUBLE" })
number("frame.fetches", 1, "Fetches")
number("frame.tag", 8, "Tag", base.HEX)
number("frame.label", 2, "Label")
number("frame.offer", 8, "Offer's id", base.HEX)
number("frame.wanted", 8, "Bytes wanted")
number("frame.matched", 1, "Matched")
number("frame.identity", 8, "Identity", base.HEX)
number("frame.proof", 8, "Proof", base.HEX)
number("frame.spare", 1, "Spare")
number("frame.lease_step", 1, "Step", base.DEC, { [0] = "asked", "returned" })
number("frame.grant_step", 1, "Step", base.DEC, { [0] = "refused", "given", "revoked" })
number("frame.dropped_from", 8, "Lane 0 is dropped from")
bytes("frame.payload", nil, "Payload")
cci.fields = fields

local function finding(name, text, group, severity)
	return ProtoExpert.new("cci." .. name, text, expert.group[group], expert.severity[severity])
end

local experts = {
	malformed = finding("malformed", "Malformed", "MALFORMED", "ERROR"),
	bad_checksum = finding("bad_checksum", "Bad checksum", "CHECKSUM", "ERROR"),
	truncated = finding("truncated", "Cut short by the capture", "UNDECODED", "NOTE"),
	other_version = finding("other_version", "Another version", "UNDECODED", "WARN"),
}
cci.experts = experts

for _, frame_type in ipairs(frame_types) do
	frame_type.header_bytes = FRAME_PREFIX_BYTES
	for _, name in ipairs(frame_type) do
		frame_type.header_bytes = frame_type.header_bytes + widths["frame." .. name]
	end
end

-- The checksum

local crc_table = {}
for byte = 0, 255 do
	local crc = byte

	for _ = 1, 8 do
		crc = bit.bxor(bit.rshift(crc, 1), bit.band(crc, 1) == 1 and 0x82f63b78 or 0)
	end
	crc_table[byte] = crc
end

local function checksum_holds(tvb, start, length)
	local covered = length - CHECKSUM_BYTES
	local text = tvb:raw(start, covered)
	local crc = -1

	for i = 1, covered do
		crc = bit.bxor(bit.rshift(crc, 8), crc_table[bit.band(bit.bxor(crc, text:byte(i)), 0xff)])
	end
	return bit.bnot(crc) == tvb(start + covered, CHECKSUM_BYTES):int()
end

-- Lanes. Packets cut a lane anywhere, so a frame's start is known only from the frames before it.

local lanes, unreliable_ids

function cci.init()
	lanes, unreliable_ids = {}, {}
end

local function lane_of(id, index)
	local key = id .. "/" .. index

	lanes[key] = lanes[key] or { starts = { 0 }, pieces = {} }
	return lanes[key]
end

local function byte_at(lane, offset)
	for _, piece in ipairs(lane.pieces) do
		if offset >= piece.offset and offset < piece.offset + #piece.text then
			return piece.text:byte(offset - piece.offset + 1)
		end
	end
end

-- Or nil, if its prefix has not all been seen.
local function frame_end(lane, start)
	local frame_type = frame_types[byte_at(lane, start) or 0]
	local length = 0

	for i = 1, FRAME_PREFIX_BYTES - 1 do
		local byte = frame_type and byte_at(lane, start + i)

		if not byte then
			return nil
		end
		length = length * 256 + byte
	end
	return start + frame_type.header_bytes + length
end

local function lane_learn(lane, offset, text)
	local starts, waiting = lane.starts, {}

	table.insert(lane.pieces, { offset = offset, text = text })
	repeat
		local next_start = frame_end(lane, starts[#starts])

		starts[#starts + 1] = next_start
	until not next_start
	for _, piece in ipairs(lane.pieces) do
		if piece.offset + #piece.text > starts[#starts] and #waiting < MAX_WAITING_PIECES then
			table.insert(waiting, piece)
		end
	end
	lane.pieces = waiting
end

-- Or nil, if none is known.
local function first_start_from(lane, offset)
	local low, high = 1, #lane.starts + 1

	while low < high do
		local middle = math.floor((low + high) / 2)

		if lane.starts[middle] < offset then
			low = middle + 1
		else
			high = middle
		end
	end
	return lane.starts[low]
end

-- A reader of one datagram. What does not fit raises a fault, which dissect_datagram catches.

local Reader = {}
Reader.__index = Reader

local function fault(problem, text)
	error({ expert = experts[problem], text = text })
end

function Reader:left()
	return self.limit - self.at
end

function Reader:peek(width)
	if width > self:left() then
		fault("malformed", "Too short for its fields")
	elseif self.at + width > self.tvb:len() then
		fault("truncated")
	end
	return self.tvb(self.at, width)
end

function Reader:take(tree, name, width)
	local range = self:peek(width or widths[name])

	self.at = self.at + range:len()
	return range, tree:add(fields[name], range)
end

function Reader:take_all(tree, names)
	for _, name in ipairs(names) do
		self:take(tree, name)
	end
end

-- Shows as much as was captured, which may be nothing.
function Reader:take_bytes(tree, name, width)
	local captured = math.min(width, self.tvb:len() - self.at)

	if captured > 0 then
		tree:add(fields[name], self.tvb(self.at, captured))
	end
	self.at = self.at + width
end

function Reader:say(word)
	table.insert(self.summary, word)
end

-- Frames

local function dissect_frame(reader, tree)
	local range, item = reader:take(tree, "frame.type")
	local frame_type = frame_types[range:uint()] or fault("malformed", "Unknown type of frame")
	local length

	reader:say(frame_type.name)
	for index = 0, #frame_type do
		local name = "frame." .. (frame_type[index] or "length")

		if widths[name] > reader:left() then
			item:append_text(", continued in a later packet")
			reader:take_bytes(item, "data", reader:left())
			return
		end
		range = reader:take(item, name)
		length = length or range:uint()
	end
	reader:take_bytes(item, "frame.payload", math.min(length, reader:left()))
end

local function dissect_data(reader, tree, header)
	local offset = reader:take(tree, "offset"):uint64():tonumber()
	local unframed = 0

	if reader:left() == 0 then
		fault("malformed", "DATA with no data")
	end
	reader:say(string.format("lane=%d offset=%.0f len=%d", header.detail, offset, reader:left()))
	if header.kind == PACKET and not unreliable_ids[header.id] then
		local lane = lane_of(header.id, header.detail)
		local captured = math.min(reader:left(), reader.tvb:len() - reader.at)

		if header.teaches and captured > 0 then
			lane_learn(lane, offset, reader.tvb:raw(reader.at, captured))
		end
		unframed = math.min((first_start_from(lane, offset) or math.huge) - offset, reader:left())
	end
	reader:take_bytes(tree, "data", math.floor(unframed))
	while reader:left() > 0 do
		dissect_frame(reader, tree)
	end
end

-- Bodies

local function dissect_ack(reader, parent)
	local start = reader.at
	local tree = parent:add(reader:peek(widths["ack.top"]), "Ack")
	local top = reader:take(tree, "ack.top"):uint64()

	reader:say("top=" .. tostring(top))
	reader:take_all(tree, { "ack.window", "ack.marks" })
	local lane_bits = reader:take(tree, "ack.lanes")
	local count = reader:take(tree, "ack.count"):uint()

	if count > MAX_RANGES then
		fault("malformed", "Too many ranges")
	end
	for _ = 1, count do
		local item = tree:add(reader:peek(widths["ack.gap"] + widths["ack.length"]), "Packets")
		local above = top - reader:take(item, "ack.gap"):uint()

		top = above - reader:take(item, "ack.length"):uint()
		item:append_text(" " .. tostring(top) .. " to " .. tostring(above - 1))
	end
	for lane = 0, LANES - 1 do
		if lane_bits:bitfield(7 - lane) == 1 then
			local item = tree:add(fields["report.lane"], lane_bits, lane)
			local stalled = lane_bits:bitfield(3 - lane)

			item:add(fields["report.stalled"], lane_bits, stalled)
			reader:take_all(item, { "report.consumed", "report.credit" })
			if stalled == 1 then
				reader:say("stalled=" .. lane)
			end
		end
	end
	tree:set_len(reader.at - start)
end

local function dissect_packet(reader, tree, header)
	if header.has_unknown_flag or header.detail >= LANES then
		fault("malformed", "Unknown flag or lane")
	end
	reader:say("#" .. tostring(reader:take(tree, "number"):uint64()))
	if header.flags.ACK then
		dissect_ack(reader, tree)
	end
	if header.flags.DATA then
		dissect_data(reader, tree, header)
	elseif header.flags.PADDED then
		reader:take_bytes(tree, "padding", reader:left())
	end
end

local function dissect_request(reader, tree, header)
	reader:take_all(tree, { "cookie", "ticket.serial", "ticket.issuer", "ticket.tag" })
	reader:take_all(tree, { "max_message", "max_datagram" })
	if reader:take(tree, "attribute"):uint() == UU and header.teaches then
		unreliable_ids[header.id] = true
	end
	reader:take(tree, "connect_length")
	reader:take_bytes(tree, "connect_data", reader:left())
end

local function dissect_accept(reader, tree, header)
	local server_id = reader:take(tree, "server_id"):uint64():tohex()

	if header.teaches then
		unreliable_ids[server_id] = unreliable_ids[header.id]
	end
	reader:take_all(tree, { "max_message", "max_datagram" })
end

local function dissect_sealed(reader, tree)
	if reader:left() < INNER_BYTES + SEAL_BYTES then
		fault("malformed", "Too short for a seal")
	end
	reader:take_bytes(tree, "sealed.data", reader:left() - SEAL_BYTES)
	reader:say("#" .. tostring(reader:take(tree, "sealed.number"):uint64()))
	reader:take(tree, "sealed.tag")
end

-- What each kind's detail is, and how its body is read.
local kinds = {
	[HELLO] = { "keyed", function() end },
	[REJECT] = { "reason", function(reader, _, header)
		reader:say("(" .. (reason_names[header.detail] or "unknown reason") .. ")")
	end },
	[COOKIE] = { "detail", function(reader, tree)
		reader:take_all(tree, { "ticket.serial", "ticket.issuer", "ticket.tag", "proof", "replaces" })
	end },
	[REQUEST] = { "piece", dissect_request },
	[ACCEPT] = { "detail", dissect_accept },
	[PACKET] = { "lane", dissect_packet },
	[RESET] = { "detail", function(reader, tree)
		reader:take_all(tree, reader:left() > 0 and { "token" } or {})
	end },
	[GROUP] = { "lane", dissect_packet },
	[FLIGHT] = { "flight", function(reader, tree)
		reader:take(tree, "cookie")
		reader:take_bytes(tree, "tls", reader:left())
	end },
	[SEALED] = { "sealed.request", dissect_sealed },
}

-- Datagrams

local function dissect_flags(reader, tree, header)
	local range, item = reader:take(tree, "flags")
	local names = {}

	header.flags = {}
	header.has_unknown_flag = range:bitfield(0, 8 - #flag_names) ~= 0
	if header.kind ~= PACKET and header.kind ~= GROUP then
		return
	end
	for index, name in ipairs(flag_names) do
		item:add(fields["flags." .. name:lower()], range)
		if range:bitfield(8 - index) == 1 then
			header.flags[name] = true
			table.insert(names, name)
		end
	end
	reader:say("[" .. table.concat(names, ",") .. "]")
end

local function dissect_header(reader, tree)
	local header = { version = reader:take(tree, "version"):uint() }

	header.kind = reader:take(tree, "kind"):uint()
	reader:say(kind_names[header.kind] or "?")
	tree:append_text(", " .. (kind_names[header.kind] or "unknown kind"))
	dissect_flags(reader, tree, header)
	header.detail = reader:take(tree, (kinds[header.kind] or { "detail" })[1]):uint()
	header.id = reader:take(tree, "id"):uint64():tohex()
	header.length = reader:take(tree, "length"):uint()
	return header
end

local function dissect_parts(reader, tree, is_first_pass)
	local start, length = reader.at, reader:left()
	local header = dissect_header(reader, tree)
	local is_whole = reader.limit <= reader.tvb:len()
	local is_sound = true

	if header.length ~= length or reader:left() < CHECKSUM_BYTES then
		fault("malformed", "Wrong length")
	end
	if header.kind ~= SEALED then
		reader.limit = reader.limit - CHECKSUM_BYTES
		is_sound = not is_whole or checksum_holds(reader.tvb, start, length)
	end
	if header.kind ~= SEALED and is_whole then
		tree:add(fields.checksum, reader.tvb(reader.limit, CHECKSUM_BYTES))
	end
	if not is_sound then
		tree:add_proto_expert_info(experts.bad_checksum)
		reader:say("[bad checksum]")
	end
	if header.version ~= VERSION and header.kind ~= HELLO and header.kind ~= REJECT then
		fault("other_version")
	elseif not kinds[header.kind] then
		fault("malformed", "Unknown kind")
	end
	-- The receiver drops a damaged datagram, so nothing may be learnt from it.
	header.teaches = is_first_pass and is_sound
	kinds[header.kind][2](reader, tree, header)
	if reader:left() > 0 then
		fault("malformed", "Bytes after its last field")
	elseif not is_whole then
		fault("truncated")
	end
end

local function dissect_datagram(reader, root, is_first_pass)
	local captured = math.min(reader.limit, reader.tvb:len()) - reader.at
	local tree = root:add(cci, reader.tvb(reader.at, captured))
	local is_done, problem = pcall(dissect_parts, reader, tree, is_first_pass)

	if is_done then
		return
	elseif type(problem) ~= "table" then
		error(problem, 0)
	elseif problem.text then
		tree:add_proto_expert_info(problem.expert, problem.text)
		reader:say("[malformed]")
	else
		tree:add_proto_expert_info(problem.expert)
	end
end

-- The length that the datagram at that place claims, or nil if it cannot be right.
local function claimed_length(tvb, at)
	local length = at + HEADER_BYTES <= tvb:len() and tvb(at + LENGTH_AT, 2):uint() or 0

	if length >= HEADER_BYTES + CHECKSUM_BYTES and at + length <= tvb:reported_len() then
		return length
	end
end

-- With segmentation offload, a capture shows a train of datagrams as one.
function cci.dissector(tvb, pinfo, root)
	local at, summary = 0, {}

	while at < tvb:len() do
		local limit = at + (claimed_length(tvb, at) or tvb:reported_len() - at)
		local reader = setmetatable({ tvb = tvb, at = at, limit = limit, summary = summary }, Reader)

		dissect_datagram(reader, root, not pinfo.visited)
		at = limit
	end
	pinfo.cols.protocol = "CCI"
	pinfo.cols.info = string.format("%d → %d %s%s", pinfo.src_port, pinfo.dst_port,
		table.concat(summary, " ", 1, math.min(#summary, MAX_SUMMARY_WORDS)),
		#summary > MAX_SUMMARY_WORDS and " …" or "")
	return tvb:len()
end

local function is_ours(tvb)
	local length = claimed_length(tvb, 0)

	if not length or tvb(0, 1):uint() ~= VERSION or not kinds[tvb(1, 1):uint()] then
		return false
	elseif tvb(1, 1):uint() ~= SEALED and length <= tvb:len() then
		return checksum_holds(tvb, 0, length)
	end
	-- With no checksum to go by, the lengths must add up as far as they were captured.
	local at = length

	while length and at + HEADER_BYTES <= tvb:len() do
		length = claimed_length(tvb, at)
		at = at + (length or 0)
	end
	return length ~= nil and (at == tvb:reported_len() or tvb:len() < tvb:reported_len())
end

-- Once a conversation is known, its damaged datagrams are shown as such too.
cci:register_heuristic("udp", function(tvb, pinfo, root)
	if not is_ours(tvb) then
		return false
	end
	pinfo.conversation = cci
	cci.dissector(tvb, pinfo, root)
	return true
end)
DissectorTable.get("udp.port"):add_for_decode_as(cci)
