# Build in the unpacked archive: docker build -t waybill .
FROM eclipse-temurin:17-jre

COPY waybill.jar LICENSE /opt/waybill/
COPY bin /opt/waybill/bin
COPY lib /opt/waybill/lib
COPY licenses /opt/waybill/licenses

# The first launch makes the class-data archive, which every container then starts from.
RUN ln -s /opt/waybill/bin/waybill /usr/local/bin/waybill \
    && waybill --version \
    && useradd --uid 10001 --home-dir /var/lib/waybill --shell /usr/sbin/nologin waybill \
    && install -d -o waybill -g waybill /var/lib/waybill

USER 10001
WORKDIR /var/lib/waybill
VOLUME /var/lib/waybill
ENV JAVA_OPTS=-XX:MaxRAMPercentage=40
EXPOSE 61616 61613 8161

ENTRYPOINT ["waybill"]
# It listens on every address, so it needs a login: WAYBILL_USER and WAYBILL_PASSWORD.
CMD ["serve", "--host", "0.0.0.0", "--user-from-env"]
