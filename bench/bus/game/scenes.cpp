// Small scenes from a game, which nothing was tuned for. Their handlers do a little real work, and
// may inline on both sides. No scene depends on the order of one event's listeners.
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "bus/everyday/sides.hpp"

namespace bench::scenes {
namespace {

/// A physics step posts its contacts. After it, three systems each pick out those that matter.
template <class Side>
class Contacts {
 public:
  static constexpr std::uint32_t operations = 600;

  Contacts() {
    side_.template listen<Contact, &Contacts::play_sound>(*this);
    side_.template listen<Contact, &Contacts::deal_damage>(*this);
    side_.template listen<Contact, &Contacts::throw_sparks>(*this);
  }
  void play() {
    for (std::uint32_t at = 0; at < operations; ++at) {
      side_.post(Contact{dice_.below(bodies), dice_.below(bodies), {1, 2, 3}, dice_.below(100)});
    }
    side_.drain();
  }
  std::uint64_t state() const {
    return std::accumulate(damage_.begin(), damage_.end(), sounds_ + 31 * sparks_);
  }

 private:
  static constexpr std::uint32_t bodies = 256;
  struct Contact {
    std::uint32_t first;
    std::uint32_t second;
    std::array<float, 3> point;
    std::uint32_t impulse;
  };

  void play_sound(const Contact& contact) { sounds_ += contact.impulse > 90; }
  void deal_damage(const Contact& contact) {
    damage_[contact.first] += contact.impulse / 8;
    damage_[contact.second] += contact.impulse / 8;
  }
  void throw_sparks(const Contact& contact) {
    if (contact.first == 0) sparks_ += std::uint64_t(contact.point[1]);
  }

  Side side_;
  Dice dice_;
  std::array<std::uint32_t, bodies> damage_ = {};
  std::uint64_t sounds_ = 0;
  std::uint64_t sparks_ = 0;
};

/// A room's props subscribe to two events, hear some frames, and are destroyed.
template <class Side>
class Room {
 public:
  static constexpr std::uint32_t operations = 120;

  void play() {
    std::vector<Prop> props(operations);
    for (Prop& prop : props) {
      prop.on_tick = side_.template listen<Tick, &Prop::animate>(prop);
      prop.on_light = side_.template listen<Lit, &Prop::shade>(prop);
    }
    side_.raise(Lit{dice_.below(8)});
    for (int frame = 0; frame < 10; ++frame) side_.raise(Tick{16 + dice_.below(2)});
    for (const Prop& prop : props) total_ += prop.phase + prop.light;
  }
  std::uint64_t state() const { return total_; }

 private:
  struct Tick {
    std::uint32_t milliseconds;
  };
  struct Lit {
    std::uint32_t level;
  };
  struct Prop {
    void animate(const Tick& tick) { phase = (phase + tick.milliseconds) % 128; }
    void shade(const Lit& lit) { light = lit.level; }

    std::uint32_t phase = 0;
    std::uint32_t light = 0;
    typename Side::Connection on_tick;
    typename Side::Connection on_light;
  };

  Side side_;
  Dice dice_;
  std::uint64_t total_ = 0;
};

/// Each fighter has up to five buffs, which listen at its key and change the blows that it takes.
template <class Side>
class Buffs {
 public:
  static constexpr std::uint32_t operations = 500;

  Buffs() {
    for (std::uint32_t fighter = 0; fighter < fighters; ++fighter) {
      for (std::uint32_t left = dice_.below(6); left != 0; --left) {
        Buff& buff = buffs_[fighter][left - 1];
        buff.strength = 1 + int(dice_.below(9));
        switch (dice_.below(3)) {
          case 0:
            side_.template listen_at<Blow, &Buff::armour>(fighter, buff);
            break;
          case 1:
            side_.template listen_at<Blow, &Buff::curse>(fighter, buff);
            break;
          default:
            side_.template listen_at<Blow, &Buff::resist_fire>(fighter, buff);
        }
      }
    }
  }
  void play() {
    for (std::uint32_t at = 0; at < operations; ++at) {
      int damage = 50;
      side_.raise_at(dice_.below(fighters), Blow{&damage, dice_.below(4) == 0});
      total_ += std::uint64_t(damage);
    }
  }
  std::uint64_t state() const { return total_; }

 private:
  static constexpr std::uint32_t fighters = 200;
  struct Blow {
    int* damage;
    bool is_fire;
  };
  struct Buff {
    void armour(const Blow& blow) const { *blow.damage -= strength; }
    void curse(const Blow& blow) const { *blow.damage += 2 * strength; }
    void resist_fire(const Blow& blow) const { *blow.damage -= blow.is_fire ? strength : 0; }

    int strength = 0;
  };

  Side side_;
  Dice dice_;
  std::array<std::array<Buff, 5>, fighters> buffs_;
  std::uint64_t total_ = 0;
};

/// A bullet listens at its own key until it hits. It then unsubscribes, and tells two systems.
template <class Side>
class Bullets {
 public:
  static constexpr std::uint32_t operations = 100;

  Bullets() {
    side_.template listen<Impact, &Bullets::add_decal>(*this);
    side_.template listen<Impact, &Bullets::add_score>(*this);
    for (std::uint32_t id = 0; id < in_flight; ++id) fire(id);
  }
  void play() {
    for (std::uint32_t at = 0; at < operations; ++at) {
      side_.raise_at(dice_.below(in_flight), Hit{dice_.below(64)});
    }
    for (const std::uint32_t id : spent_) fire(id);
    spent_.clear();
  }
  std::uint64_t state() const { return score_ + 31 * decals_; }

 private:
  static constexpr std::uint32_t in_flight = 1500;
  struct Hit {
    std::uint32_t target;
  };
  struct Impact {
    std::uint32_t bullet;
    std::uint32_t target;
  };
  struct Bullet {
    void explode(const Hit& hit) {
      Side::end(on_hit);
      scene->spent_.push_back(id);
      scene->side_.raise(Impact{id, hit.target});
    }

    Bullets* scene = nullptr;
    std::uint32_t id = 0;
    typename Side::Connection on_hit;
  };

  void fire(std::uint32_t id) {
    Bullet& bullet = bullets_[id];
    bullet.scene = this;
    bullet.id = id;
    bullet.on_hit = side_.template listen_at<Hit, &Bullet::explode>(id, bullet);
  }
  void add_decal(const Impact& impact) { decals_ += impact.bullet % 4; }
  void add_score(const Impact& impact) { score_ += impact.target; }

  Side side_;
  Dice dice_;
  std::vector<Bullet> bullets_ = std::vector<Bullet>(in_flight);
  std::vector<std::uint32_t> spent_;
  std::uint64_t decals_ = 0;
  std::uint64_t score_ = 0;
};

/// A player's doings, in no fixed order, reach the HUD and the achievements. Pickups carry text.
template <class Side>
class Hud {
 public:
  static constexpr std::uint32_t operations = 200;

  Hud() {
    side_.template listen<Fired, &Hud::show_ammo>(*this);
    side_.template listen<Wounded, &Hud::show_health>(*this);
    side_.template listen<Wounded, &Hud::shake_screen>(*this);
    side_.template listen<PickedUp, &Hud::show_message>(*this);
    side_.template listen<PickedUp, &Hud::count_finds>(*this);
  }
  void play() {
    for (std::uint32_t at = 0; at < operations; ++at) {
      const std::uint32_t roll = dice_.below(10);
      if (roll < 4) {
        side_.raise(Fired{roll});
      } else if (roll < 7) {
        side_.raise(Stepped{roll});  // Nobody listens.
      } else if (roll < 9) {
        side_.raise(Wounded{roll, 100 - roll});
      } else {
        side_.post(PickedUp{"a vial of troll's blood", 1 + at % 3});
      }
    }
    side_.drain();
  }
  std::uint64_t state() const { return ammo_ + 3 * health_ + 5 * shake_ + finds_ + line_.size(); }

 private:
  struct Fired {
    std::uint32_t rounds_left;
  };
  struct Stepped {
    std::uint32_t surface;
  };
  struct Wounded {
    std::uint32_t amount;
    std::uint32_t health;
  };
  struct PickedUp {
    std::string item;
    std::uint32_t count;
  };

  void show_ammo(const Fired& fired) { ammo_ = fired.rounds_left; }
  void show_health(const Wounded& wounded) { health_ = wounded.health; }
  void shake_screen(const Wounded& wounded) { shake_ += wounded.amount; }
  void show_message(const PickedUp& picked) { line_ = picked.item; }
  void count_finds(const PickedUp& picked) { finds_ += picked.count; }

  Side side_;
  Dice dice_;
  std::string line_;
  std::uint64_t ammo_ = 0;
  std::uint64_t health_ = 0;
  std::uint64_t shake_ = 0;
  std::uint64_t finds_ = 0;
};

/// Times a scene on `Side`, and fails unless as many plays on `Other` end in the same state.
template <class Side, template <class> class Scene, class Other>
void play(benchmark::State& state) {
  Scene<Side> scene;
  scene.play();
  for ([[maybe_unused]] const auto round : state) opaque(&scene)->play();
  Scene<Other> other;
  for (auto left = 1 + state.iterations(); left != 0; --left) other.play();
  if (scene.state() != other.state()) state.SkipWithError("the two scenes differ");
}

template <template <class> class Scene>
void add_row(const std::string& title) {
  using Lambdas = Ours<Form::lambda>;
  Work& row = work("Scene: " + title, Scene<Lambdas>::operations);
#ifdef BENCH_ENTT
  row.ours(play<Lambdas, Scene, Entt>, "lambda").peer("EnTT", play<Entt, Scene, Lambdas>);
#else
  row.ours(play<Lambdas, Scene, Ours<Form::method> >, "lambda").skipped("EnTT");
#endif
}

const Section rows(4, [] {
  add_row<Contacts>("a contact is posted to three systems");
  add_row<Room>("a prop subscribes twice, hears 11, ends");
  add_row<Buffs>("a blow passes a fighter's buffs");
  add_row<Bullets>("a bullet hits, ends and is fired again");
  add_row<Hud>("one of four events reaches the HUD");
});

}  // namespace
}  // namespace bench::scenes
