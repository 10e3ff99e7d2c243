package io.waybill.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.waybill.core.message.PropertyMap;
import io.waybill.http.call.Problem;
import io.waybill.http.call.RequestChannel;
import io.waybill.transport.relay.RelayChannel;
import java.util.Map;

/**
 * At a follower, one request on its way to the leader and the answer on its way back. Each request has a channel of its
 * own, since the next on the same connection may be one that stays here. Each side is read only while the other takes more.
 */
final class RelayedRequest extends SimpleChannelInboundHandler<HttpObject> {
    /** A message's properties can be headers. */
    private static final int MAX_ANSWER_HEADERS_BYTES = 2 * PropertyMap.MAX_BYTES;

    private static final String CRLF = "\r\n";
    private static final String LEADER_LOST =
            "The leader was lost before it could answer. An action may have taken effect.";
    private static final String TURNED_AWAY =
            "The leader turned this request away unread, because its HTTP listeners differ from this "
                    + "node's: the matching one is missing, needs a client certificate, or is on loopback. Give every node the same listeners.";

    private final HttpServerRequest request;
    private final HttpServerResponse response;
    private final RelayChannel leader;
    private final Runnable notLetIn;
    private final boolean chunked;
    private boolean interim;
    private boolean lastOnConnection;

    /** {@code notLetIn} runs after any answer but one of success. */
    RelayedRequest(HttpServerRequest request, RelayChannel leader, Runnable notLetIn) {
        this.request = request;
        this.response = request.response();
        this.leader = leader;
        this.notLetIn = notLetIn;
        chunked = request.headers().contains(HttpHeaderNames.TRANSFER_ENCODING)
                && !request.headers().contains(HttpHeaderNames.CONTENT_LENGTH);
    }

    void start() {
        boolean onlyHead = request.method().equals(HttpMethod.HEAD);
        var decoder = new HttpResponseDecoder(new HttpDecoderConfig().setMaxHeaderSize(MAX_ANSWER_HEADERS_BYTES)) {
            @Override
            protected boolean isContentAlwaysEmpty(HttpMessage answer) {
                return onlyHead || super.isContentAlwaysEmpty(answer);
            }
        };
        leader.pipeline().addLast(decoder, this);
        var unused = RequestChannel.of(request).eventLoop().register(leader);
        response.closeHandler(closed -> closeChannel())
                .drainHandler(drained -> leader.config().setAutoRead(true));
        request.exceptionHandler(failure -> closeChannel())
                .handler(this::sendPiece)
                .endHandler(end -> send(chunked ? "0" + CRLF + CRLF : "", Unpooled.EMPTY_BUFFER, ""));
        send(head(), Unpooled.EMPTY_BUFFER, "");
    }

    /** It has a character for each byte that came, and Netty's encoder would respell those. */
    private String head() {
        String version = request.version() == HttpVersion.HTTP_1_0 ? "HTTP/1.0" : "HTTP/1.1";
        StringBuilder head = new StringBuilder(request.method().name() + " " + request.uri() + " " + version + CRLF);
        for (Map.Entry<String, String> header : request.headers()) {
            if (isEndToEnd(header.getKey())) {
                head.append(header.getKey())
                        .append(": ")
                        .append(header.getValue())
                        .append(CRLF);
            }
        }
        return head + (chunked ? "transfer-encoding: chunked" + CRLF : "") + CRLF;
    }

    private static boolean isEndToEnd(String header) {
        return !HttpHeaderNames.TRANSFER_ENCODING.contentEqualsIgnoreCase(header)
                && !HttpHeaderNames.CONNECTION.contentEqualsIgnoreCase(header);
    }

    private void sendPiece(Buffer piece) {
        ByteBuf bytes = Unpooled.wrappedBuffer(piece.getBytes());
        if (!chunked) {
            send("", bytes, "");
        } else if (bytes.isReadable()) {
            send(Integer.toHexString(piece.length()) + CRLF, bytes, CRLF);
        }
        if (leader.isOpen() && !leader.isWritable()) {
            request.pause();
        }
    }

    /** After an early answer the rest of the body is dropped. */
    private void send(String before, ByteBuf bytes, String after) {
        var unused = leader.writeAndFlush(Unpooled.wrappedBuffer(
                Unpooled.copiedBuffer(before, ISO_8859_1), bytes, Unpooled.copiedBuffer(after, ISO_8859_1)));
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (leader.isWritable()) {
            readOn();
        }
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
        if (part.decoderResult().isFailure() || response.closed() || response.ended()) {
            closeChannel();
            return;
        }
        if (part instanceof HttpResponse answer) {
            begin(answer);
        }
        if (part instanceof HttpContent content && !interim) {
            Buffer piece = Buffer.buffer(ByteBufUtil.getBytes(content.content()));
            if (part instanceof LastHttpContent) {
                end(piece);
            } else {
                response.write(piece);
                leader.config().setAutoRead(!response.writeQueueFull());
            }
        }
    }

    private void begin(HttpResponse answer) {
        interim = answer.status().equals(HttpResponseStatus.CONTINUE);
        if (interim) {
            response.writeContinue();
            return;
        }
        response.setStatusCode(answer.status().code()).headers().clear();
        for (Map.Entry<String, String> header : answer.headers()) {
            if (isEndToEnd(header.getKey())) {
                response.headers().add(header.getKey(), header.getValue());
            }
        }
        // Only the end of its connection ends an answer to HTTP/1.0 that has no length.
        lastOnConnection = request.version() == HttpVersion.HTTP_1_0 && !HttpUtil.isContentLengthSet(answer);
        if (HttpUtil.isTransferEncodingChunked(answer)) {
            // A stream of events may have nothing more to say for long.
            response.setChunked(true).writeHead();
        }
    }

    private void end(Buffer piece) {
        boolean letIn = response.getStatusCode() < HttpResponseStatus.BAD_REQUEST.code();
        response.end(piece).onComplete(written -> {
            if (lastOnConnection) {
                request.connection().close();
            }
        });
        if (!letIn) {
            notLetIn.run();
        }
        closeChannel();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        closeChannel();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        readOn();
        if (response.ended() || response.closed()) {
            return;
        }
        if (response.headWritten()) {
            // Without its end, no HTTP client takes the answer for whole.
            request.connection().close();
        } else {
            response.headers().remove(HttpHeaderNames.CONTENT_LENGTH);
            new Problem(503, leader.wasTurnedAway() ? TURNED_AWAY : LEADER_LOST).send(request);
            notLetIn.run();
        }
    }

    private void readOn() {
        if (!request.isEnded()) {
            request.resume();
        }
    }

    private void closeChannel() {
        var unused = leader.close();
    }
}
