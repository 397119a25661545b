/* slurm-yield-wake: a ResumeProgram for Slurm that sends Wake-on-LAN packets. */
#include <arpa/inet.h>
#include <errno.h>
#include <getopt.h>
#include <ifaddrs.h>
#include <jansson.h>
#include <net/if.h>
#include <netinet/ether.h>

#include "common/log.h"
#include "config.h"
#include "pool/hostlist.h"

#define BOM "\xef\xbb\xbf"
#define DISCARD_PORT 9
#define MAC_REPEATS 16
/* Nobody answers, so a lost packet would cost a whole ResumeTimeout. */
#define ROUNDS 3
#define ROUND_GAP_USEC 300000

static const char usage[] =
    "Usage: slurm-yield-wake [--ethers FILE] [--to ADDRESS]... NODES\n"
    "Wakes the nodes of a Slurm hostlist.\n"
    "\n"
    "  --ethers FILE  find their hardware addresses there, and not in /etc/ethers\n"
    "  --to ADDRESS   send there, and not to the broadcast address of each local network\n"
    "  --help, --version\n";

struct call {
    struct in_addr *targets;
    size_t target_count;
    struct ether_addr *macs;
    size_t mac_count;
};

static void call_done(struct call *call)
{
    free(call->targets);
    free(call->macs);
}

/* Slurm throws away what a ResumeProgram prints. */
#define complain(...) syslog(LOG_ERR, __VA_ARGS__)

static void add_local_networks(struct call *call)
{
    struct ifaddrs *all = NULL;

    if (getifaddrs(&all) < 0)
        return;
    for (const struct ifaddrs *one = all; one; one = one->ifa_next) {
        const struct sockaddr_in *address = (void *)one->ifa_addr, *mask = (void *)one->ifa_netmask;

        if (address && address->sin_family == AF_INET && (one->ifa_flags & IFF_BROADCAST) &&
            (one->ifa_flags & IFF_UP))
            APPEND(call->targets, call->target_count) =
                (struct in_addr){address->sin_addr.s_addr | ~mask->sin_addr.s_addr};
    }
    freeifaddrs(all);
}

/* {HOST: ADDRESS}, in lower case, with its domain and without. The first line for a host counts. */
static json_t *read_ethers(FILE *ethers)
{
    json_t *hosts = must(json_object());
    char line[512], name[sizeof line];
    struct ether_addr mac;

    while (fgets(line, sizeof line, ethers)) {
        if (ether_line(line + strspn(line, " \t" BOM), &mac, name) != 0)
            continue;
        for (size_t i = 0; i < 2; i++, *strchrnul(name, '.') = '\0')
            if (!json_object_get(hosts, text_lower(name)))
                json_object_set_new(hosts, name, json_string(ether_ntoa(&mac)));
    }
    return hosts;
}

/* A node that is not listed does not keep the others asleep. */
static bool add_macs(struct call *call, const char *path, const struct hosts *nodes)
{
    AUTO_FCLOSE FILE *ethers = fopen(path, "re");

    if (!ethers) {
        complain("Cannot read %s: %m", path);
        return false;
    }

    json_auto_t *hosts = read_ethers(ethers);
    STRV_FOREACH (node, nodes->names) {
        AUTO_FREE char *key = text_lower(text_copy(*node));
        const char *mac = json_string_value(json_object_get(hosts, key));

        if (mac)
            APPEND(call->macs, call->mac_count) = *ether_aton(mac);
        else
            complain("%s has no line for %s, such as: 52:54:00:12:34:56 %s", path, *node, *node);
    }
    return call->mac_count == nodes->count;
}

static bool send_packet(int fd, struct in_addr target, const struct ether_addr *mac)
{
    const struct sockaddr_in address = {AF_INET, htons(DISCARD_PORT), target};
    struct ether_addr packet[1 + MAC_REPEATS];

    memset(&packet[0], 0xff, sizeof packet[0]);
    for (size_t i = 1; i < LENGTH(packet); i++)
        packet[i] = *mac;
    if (sendto(fd, packet, sizeof packet, 0, (const void *)&address, sizeof address) >= 0)
        return true;
    complain("Cannot send to %s: %m", inet_ntoa(target));
    return false;
}

static bool send_packets(const struct call *call)
{
    AUTO_CLOSE int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool sent = call->target_count > 0;

    if (!sent)
        complain("This machine is on no network that has broadcasts; give --to");
    setsockopt(fd, SOL_SOCKET, SO_BROADCAST, &(int){1}, sizeof(int));
    for (int round = 0; round < ROUNDS; round++) {
        usleep(round ? ROUND_GAP_USEC : 0);
        for (size_t i = 0; i < call->mac_count; i++)
            for (size_t j = 0; j < call->target_count; j++)
                sent = send_packet(fd, call->targets[j], &call->macs[i]) && sent;
    }
    return sent;
}

int main(int argc, char **argv)
{
    static const struct option known[] = {
        {"ethers", required_argument, NULL, 'e'},
        {"to", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    CLEANUP(call_done) struct call call = {0};
    CLEANUP(hosts_done) struct hosts nodes = {0};
    AUTO_FREE char *error = NULL;
    const char *ethers = "/etc/ethers";

    openlog("slurm-yield-wake", LOG_PERROR, LOG_DAEMON);
    for (int option = 0; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (option == 'h' || option == 'v')
            return fputs(option == 'h' ? usage : "slurm-yield-wake " VERSION "\n", stdout) < 0;
        if (option == '?')
            return EXIT_USAGE;
        ethers = option == 'e' ? optarg : ethers;
        if (option == 't' &&
            !inet_pton(AF_INET, optarg, &APPEND(call.targets, call.target_count))) {
            complain("--to needs an IPv4 address, such as 10.1.255.255");
            return EXIT_USAGE;
        }
    }
    if (optind != argc - 1 || hosts_parse(argv[optind], &nodes, &error) < 0) {
        (void)fprintf(stderr, "%s\n", error ? error : usage);
        return EXIT_USAGE;
    }
    if (call.target_count == 0)
        add_local_networks(&call);

    bool all = add_macs(&call, ethers, &nodes);
    return call.mac_count > 0 && send_packets(&call) && all ? EXIT_SUCCESS : EXIT_FAILURE;
}
