import com.sun.management.OperatingSystemMXBean;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * The search that people write for themselves. For each line "TOPIC TEXT" on its input it reads
 * the topic, and prints its hits, its records, and its wall and CPU time in nanoseconds.
 * Making and closing the consumer are not timed.
 */
public class Loop {
    private static final OperatingSystemMXBean SYSTEM = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

    public static void main(String[] args) throws IOException {
        Map<String, Object> settings = Map.of("bootstrap.servers", args[0], "fetch.max.wait.ms", "10");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] words = line.split(" ", 2);
            String answer;
            try (KafkaConsumer<String, String> consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
                answer = search(consumer, words[0], words[1].toLowerCase(Locale.ROOT));
            }
            System.out.println(answer);
        }
    }

    private static String search(KafkaConsumer<String, String> consumer, String topic, String text) {
        long began = System.nanoTime(), cpu = SYSTEM.getProcessCpuTime();
        List<TopicPartition> partitions = consumer.partitionsFor(topic).stream().map(p -> new TopicPartition(topic, p.partition())).toList();
        consumer.assign(partitions);
        consumer.seekToBeginning(partitions);
        long all = consumer.endOffsets(partitions).values().stream().mapToLong(Long::longValue).sum();
        long hits = 0, records = 0;
        while (records < all) {
            for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofSeconds(1))) {
                records++;
                if (record.value().toLowerCase(Locale.ROOT).contains(text)) {
                    hits++;
                }
            }
        }
        return hits + " " + records + " " + (System.nanoTime() - began) + " " + (SYSTEM.getProcessCpuTime() - cpu);
    }
}
